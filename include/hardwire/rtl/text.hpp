#pragma once

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace hardwire::rtl {
namespace detail {

/// SystemVerilog's keywords, since many tools read .v files as that; the further words that Icarus
/// and Verilator reserve; and the core's own ports and control signals.
inline constexpr std::string_view reserved_words =
    " accept_on alias always always_comb always_ff always_latch and assert assign assume automatic"
    " before begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle"
    " checker class clocking cmos config const constraint context continue cover covergroup"
    " coverpoint cross deassign default defparam design disable dist do edge else end endcase"
    " endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface"
    " endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable"
    " endtask enum event eventually expect export extends extern final first_match for force"
    " foreach forever fork forkjoin function generate genvar global highz0 highz1 if iff ifnone"
    " ignore_bins illegal_bins implements implies import incdir include initial inout input inside"
    " instance int integer interconnect interface intersect join join_any join_none large let"
    " liblist library local localparam logic longint macromodule matches medium modport module nand"
    " negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or output"
    " package packed parameter pmos posedge primitive priority program property protected pull0"
    " pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase"
    " randsequence rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos"
    " rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared"
    " sequence shortint shortreal showcancelled signed small soft solve specify specparam static"
    " string strong strong0 strong1 struct super supply0 supply1 sync_accept_on sync_reject_on"
    " table tagged task this throughout time timeprecision timeunit tran tranif0 tranif1 tri tri0"
    " tri1 triand trior trireg type typedef union unique unique0 unsigned until until_with untyped"
    " use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard wire"
    " with within wor xnor xor"
    " bool wone wreal mailbox process semaphore std TOP"
    " clk rst in_valid in_ready in_data out_valid out_data valid_q unused_bits"
    " ce in_taken busy_q weight_write weight_address weight_data weight_value ";

/// Whether a name has the form of those in netlist.hpp. A signal may not share its module's name.
inline bool may_name_a_signal(std::string_view name) {
  std::size_t const capital = name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (capital == name.npos || capital < 2 || capital + 1 == name.size()) return false;
  return (name.substr(capital - 1, 2) == "_N" || name.starts_with("in_F")) &&
         name[capital + 1] >= '0' && name[capital + 1] <= '9' && !name.ends_with("_core");
}

template <class... Args>
void put(std::string& text, fmt::format_string<Args...> format, Args&&... args) {
  fmt::format_to(std::back_inserter(text), format, std::forward<Args>(args)...);
}

inline std::string field_name(std::string_view stage, std::size_t index) {
  return fmt::format("{}_N{}", stage, index);
}

/// In two's complement.
inline std::string literal(std::int64_t value, std::uint32_t bits) {
  return fmt::format("{}'h{:x}", bits,
                     static_cast<std::uint64_t>(value) & ((std::uint64_t{1} << bits) - 1));
}

/// A user's text as a JSON string that is inert in a comment: one line of ASCII, in which no tool
/// finds another comment, a macro or a pragma.
inline std::string comment_text(std::string const& text) {
  std::string inert = nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true,
                                                nlohmann::json::error_handler_t::replace);
  boost::replace_all(inert, "*", "\\u002a");
  boost::replace_all(inert, "//", "\\u002f\\u002f");
  boost::replace_all(inert, "`", "\\u0060");
  boost::replace_all(inert, "translate_", "translate\\u005f");
  return inert;
}

/// Items between commas, on lines short enough for a reader and for the tools' lexers.
inline std::string comma_list(std::span<std::string const> items,
                              std::string_view new_line = "\n      ") {
  constexpr std::size_t columns = 90;
  std::string text;
  std::size_t line_start = 0;
  for (std::string const& item : items) {
    if (!text.empty()) {
      bool const full = text.size() - line_start + item.size() > columns;
      text.append(",").append(full ? new_line : " ");
      if (full) line_start = text.size();
    }
    text += item;
  }
  return text;
}

}  // namespace detail

inline constexpr std::size_t max_module_name = 100;

/// `name` itself where every tool takes it for a module and a file; else the nearest that they do.
inline std::string module_name(std::string_view name) {
  auto const is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  std::string safe;
  for (char const c : name) {
    if (is_letter(c) || (c >= '0' && c <= '9'))
      safe += c;
    else if (!safe.empty() && safe.back() != '_')  // Verilator renames what holds two in a row.
      safe += '_';
  }
  if (safe.empty() || !is_letter(safe.front())) safe.insert(0, "core_");
  safe.resize(std::min(safe.size(), max_module_name));
  if (safe.back() == '_') safe.pop_back();
  bool const taken = detail::reserved_words.find(' ' + safe + ' ') != std::string_view::npos ||
                     detail::may_name_a_signal(safe);
  return taken ? module_name(safe.substr(0, max_module_name - 5) + "_core") : safe;
}

}  // namespace hardwire::rtl
