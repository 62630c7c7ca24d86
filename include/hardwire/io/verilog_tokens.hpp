#pragma once

#include <hardwire/circuit/error.hpp>

#include <fmt/format.h>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hardwire::io {

struct verilog_source {
  std::string name;  ///< For messages.
  std::string text;
};

namespace verilog {

/// Lines are counted only when a message needs them.
struct place {
  verilog_source const* file = nullptr;
  std::size_t offset = 0;

  std::string text() const {
    auto const before = std::string_view(file->text).substr(0, offset);
    return fmt::format("{}:{}:{}", file->name, std::ranges::count(before, '\n') + 1,
                       offset - (before.rfind('\n') + 1) + 1);
  }
};

/// Why a module is outside the subset. It matters only if the network uses that module.
struct refusal {
  place at;
  std::string reason;

  error as_error() const { return error(at.text() + ": " + reason); }
};

template <class... Args>
[[noreturn]] void refuse(place at, fmt::format_string<Args...> reason, Args&&... args) {
  throw refusal{at, fmt::format(reason, std::forward<Args>(args)...)};
}

namespace grammar {

using namespace tao::pegtl;

template <char... Text>
using text = tao::pegtl::string<Text...>;

struct quoted : seq<one<'"'>, until<sor<one<'"'>, eolf>, opt<one<'\\'>>, any>> {};
struct line_comment : seq<two<'/'>, until<eolf>> {};
// What is never closed runs to the end of the file, so that it is scanned once.
struct block_comment : seq<text<'/', '*'>, until<sor<text<'*', '/'>, eof>>> {};
// Not the (*) of a sensitivity list.
struct attribute : seq<text<'(', '*'>, not_at<star<space>, one<')'>>,
                       until<sor<text<'*', ')'>, eof>, sor<quoted, any>>> {};
struct time_unit : seq<star<blank>, plus<digit>, star<blank>, plus<alpha>, star<blank>> {};
struct harmless_directive
    : seq<one<'`'>, sor<seq<TAO_PEGTL_KEYWORD("timescale"), time_unit, one<'/'>, time_unit>,
                        seq<TAO_PEGTL_KEYWORD("default_nettype"), plus<blank>, identifier>,
                        TAO_PEGTL_KEYWORD("resetall")>> {};
// Joining files leaves their byte order marks between modules.
struct byte_order_mark : text<'\xEF', '\xBB', '\xBF'> {};
struct gap
    : star<
          sor<space, line_comment, block_comment, attribute, harmless_directive, byte_order_mark>> {
};

struct name : seq<identifier_first, star<sor<identifier_other, one<'$'>>>> {};
struct decimal : seq<digit, star<sor<digit, one<'_'>>>> {};
struct based : seq<one<'\''>, one<'b', 'B', 'o', 'O', 'd', 'D', 'h', 'H'>, star<blank>,
                   plus<sor<identifier_other, one<'?'>>>> {};
struct number : sor<seq<decimal, opt<star<blank>, based>>, based> {};
struct symbol : sor<text<'<', '='>, text<'+', ':'>, text<'-', ':'>, two<'='>, quoted,
                    seq<one<'`', '$'>, name>, any> {};

}  // namespace grammar

enum class token_kind : std::uint8_t { name, number, symbol, end };

struct token {
  token_kind kind = token_kind::end;
  std::string_view text;
  place at;

  /// Fit for a message.
  std::string shown() const {
    if (kind == token_kind::end) return "the end of the file";
    std::string start(text.substr(0, 40));
    std::ranges::replace_if(start, [](char c) { return c < ' ' || c > '~'; }, '?');
    return '"' + start + '"';
  }
};

/// A file's tokens, with one in view. Any text has tokens, so any module can be skipped.
class token_stream {
 public:
  explicit token_stream(place start)
      : file_(start.file),
        input_(file_->text.data() + start.offset, file_->text.size() - start.offset, "") {
    take();
  }

  token const& next() const { return next_; }
  bool sees(std::string_view text) const { return next_.text == text; }

  token take() {
    token const taken = next_;
    match<grammar::gap>();
    char const* const first = input_.current();
    next_.kind = match<grammar::name>()     ? token_kind::name
                 : match<grammar::number>() ? token_kind::number
                 : match<grammar::symbol>() ? token_kind::symbol
                                            : token_kind::end;
    next_.text = {first, input_.current()};
    next_.at = {file_, static_cast<std::size_t>(first - file_->text.data())};
    return taken;
  }

  bool accept(std::string_view text) {
    if (!sees(text)) return false;
    take();
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) refuse(next_.at, "expected \"{}\", found {}", text, next_.shown());
  }

  token expect(token_kind kind, char const* what) {
    if (next_.kind != kind) refuse(next_.at, "expected {}, found {}", what, next_.shown());
    return take();
  }

 private:
  template <class Rule>
  bool match() {
    namespace peg = tao::pegtl;
    return peg::parse<Rule, peg::nothing, peg::normal, peg::apply_mode::nothing,
                      peg::rewind_mode::required>(input_);
  }

  verilog_source const* file_;
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy, tao::pegtl::eol::lf_crlf, char const*>
      input_;
  token next_;
};

struct literal {
  std::uint32_t width = 0;  ///< 0 where it has no size.
  std::uint32_t value = 0;  ///< An x digit counts as zeros.
  bool has_x = false;
};

inline literal literal_of(token const& number) {
  literal result;
  auto const read = [&](std::string_view digits, std::uint32_t base) {
    std::uint64_t value = 0;
    for (char const c : digits) {
      if (c == '_' || c == ' ' || c == '\t') continue;
      std::uint32_t digit = 0;
      if (c == 'x' || c == 'X')
        result.has_x = true;
      else if (c == '0' || c == '1')  // Nearly every digit of a file.
        digit = c == '1' ? 1 : 0;
      else if (std::from_chars(&c, &c + 1, digit, static_cast<int>(base)).ec != std::errc{})
        refuse(number.at, "{} has a digit that is neither x nor of base {}", number.shown(), base);
      value = value * base + digit;
      if (value >> 32 != 0) refuse(number.at, "the value of {} is over 32 bits", number.shown());
    }
    return static_cast<std::uint32_t>(value);
  };
  std::size_t const quote = number.text.find('\'');
  if (quote == std::string_view::npos) return {.value = read(number.text, 10)};
  result.width = read(number.text.substr(0, quote), 10);
  int const base = number.text[quote + 1] | ' ';
  result.value = read(number.text.substr(quote + 2), base == 'b'   ? 2
                                                     : base == 'o' ? 8
                                                     : base == 'd' ? 10
                                                                   : 16);
  if (quote > 0 && (result.width == 0 || (result.width < 32 && result.value >> result.width != 0)))
    refuse(number.at, "{} does not fit its own width", number.shown());
  return result;
}

}  // namespace verilog
}  // namespace hardwire::io
