#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/error.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

// A port's word as text: lower case, most significant digit first, padded to the port's width.
// The first field lies in the lowest bits.
namespace hardwire {

/// A word that is not one of this circuit's. The caller knows the file and the line.
struct hex_error : error {
  hex_error(std::size_t at, std::string const& why) : error(why), column(at) {}
  std::size_t column;  ///< From 1.
};

constexpr std::size_t hex_digits(std::size_t bits) { return (bits + 3) / 4; }

namespace detail {

class hex_packer {
 public:
  explicit hex_packer(std::size_t bits) : text_(hex_digits(bits), '0'), next_(text_.size()) {}

  /// Puts the low `bits` bits of `value` above those already there.
  void add(std::uint64_t value, std::uint32_t bits) {
    pending_ |= (value & ((std::uint64_t{1} << bits) - 1)) << count_;
    for (count_ += bits; count_ >= 4; count_ -= 4) flush();
  }

  std::string finish() && {
    if (count_ > 0) flush();
    return std::move(text_);
  }

 private:
  void flush() {
    text_[--next_] = "0123456789abcdef"[pending_ & 15];
    pending_ >>= 4;
  }

  std::string text_;
  std::size_t next_;
  std::uint64_t pending_ = 0;
  std::uint32_t count_ = 0;
};

}  // namespace detail

template <class Row>
concept integer_row = requires(Row row) { static_cast<std::int64_t>(row[0]); };

/// The input word of one row of `c.inputs` codes. As in the reference evaluator, a code too large
/// for its input is read as the largest that fits.
template <integer_row Row>
std::string pack_inputs(circuit const& c, Row const& codes) {
  detail::hex_packer word(in_bits(c));
  for (std::uint32_t i = 0; i < c.inputs; ++i)
    word.add(static_cast<std::uint64_t>(std::min<std::int64_t>(codes[i], c.fields[i].highest())),
             c.fields[i].bits);
  return std::move(word).finish();
}

/// The output word of one row of values, one for each of `c.outputs`.
template <integer_row Row>
std::string pack_outputs(circuit const& c, Row const& values) {
  detail::hex_packer word(out_bits(c));
  for (std::size_t i = 0; i < c.outputs.size(); ++i)
    word.add(static_cast<std::uint64_t>(values[i]), c.fields[c.outputs[i]].bits);
  return std::move(word).finish();
}

/// Reads an input word, in either letter case, into `c.inputs` codes. Throws `hex_error`.
template <integer_row Row>
void unpack_inputs(circuit const& c, std::string_view text, Row&& codes) {
  using code = std::remove_reference_t<decltype(codes[0])>;
  std::size_t const bits = in_bits(c);
  std::size_t const digits = hex_digits(bits);
  if (auto const bad = text.find_first_not_of("0123456789abcdefABCDEF"); bad != text.npos)
    throw hex_error(bad + 1, "expected a hex digit");
  if (text.size() != digits)
    throw hex_error(std::min(text.size(), digits) + 1,
                    "the word has " + std::to_string(text.size()) + " hex digits, but the " +
                        std::to_string(bits) + " input bits take " + std::to_string(digits));
  std::uint32_t pending = 0;
  std::uint32_t count = 0;
  char const* next = text.data() + digits;
  for (std::uint32_t i = 0; i < c.inputs; ++i) {
    std::uint32_t const width = c.fields[i].bits;
    for (; count < width; count += 4, --next) {
      std::uint32_t digit = 0;
      std::from_chars(next - 1, next, digit, 16);
      pending |= digit << count;
    }
    codes[i] = static_cast<code>(pending & ((1U << width) - 1));
    pending >>= width;
    count -= width;
  }
  if (pending != 0)
    throw hex_error(1, "the word is wider than the " + std::to_string(bits) + " input bits");
}

}  // namespace hardwire
