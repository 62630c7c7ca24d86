#pragma once

#include <hardwire/circuit/luts/core_plan.hpp>
#include <hardwire/rtl/netlist.hpp>
#include <hardwire/rtl/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::rtl::detail {

/// The modules that a core's LUTs are instances of, one for each count of inputs. Left to itself,
/// Yosys would dissolve the LUTs and map them again, to more; it cannot see past <top>_keep, which
/// is a bare wire. It also reads halved vectors far quicker than an index.
inline std::string lut_modules(std::string const& top, std::set<std::uint32_t> const& sizes) {
  if (sizes.empty()) return "";
  std::string text = fmt::format(R"(
// verilator lint_off DECLFILENAME
`ifdef YOSYS
// A bare wire, which stops Yosys from merging a LUT with its neighbours.
(* keep_hierarchy *)
module {}_keep (input wire a, output wire y);
  assign y = a;
endmodule
`endif
)",
                                 top);
  for (std::uint32_t const n : sizes) {
    put(text,
        "\nmodule {}_lut{} (output wire y, input wire [{}:0] t{}, input wire [{}:0] a);\n"
        "`ifdef YOSYS\n",
        top, n, (1U << n) - 1, n, n - 1);
    for (std::uint32_t i = n; i-- > 0;)
      put(text, "  wire [{0}:0] t{1} = a[{1}] ? t{2}[{3}:{4}] : t{2}[{0}:0];\n", (1U << i) - 1, i,
          i + 1, (2U << i) - 1, 1U << i);
    put(text, "  {}_keep keep (t0, y);\n`else\n  assign y = t{}[a];\n`endif\nendmodule\n", top, n);
  }
  return text + "// verilator lint_on DECLFILENAME\n";
}

/// Writes a section of LUTs and carry chains, with the registers inside it.
class section_writer {
 public:
  section_writer(netlist& nets, circuit const& c, luts::section const& s,
                 luts::mapped_logic const& logic, std::string const& top,
                 std::set<std::uint32_t>& lut_sizes)
      : nets_(nets), c_(c), when_(s.when), logic_(logic), top_(top), lut_sizes_(lut_sizes) {
    bits_.resize(logic.net.size());
  }

  void write() {
    luts::network const& network = logic_.net;
    stage const* titled = nullptr;
    for (luts::signal s = luts::high + 1; s < network.size(); ++s) {
      if (!when_.live[s]) continue;
      stage const& own = stage_of(c_, network[s].owner);
      if (std::exchange(titled, &own) != &own) put(nets_.logic(), "\n  // Stage {}\n", own.label());
      std::string const name =
          fmt::format("{}_L{}", field_name(own.label(), network[s].owner - own.first_field), s);
      if (network[s].kind == luts::node_kind::source) {
        std::uint32_t const w = logic_.sources.at(s);
        net& source = nets_.operand(field_of(w));
        place(s, source.slice(bit_of(w), 1), name);
      } else if (network[s].kind == luts::node_kind::lut) {
        place(s, write_lut(network.function_of(s), when_.born[s], name), name);
      } else if (network.begins_chain(s)) {
        write_chain(network.chain_of(s), when_.born[s], name);
      }
    }
    if (!logic_.results.empty()) nets_.logic() += "\n  // Results\n";
    for (auto const& [index, bits] : logic_.results) {
      stage const& own = stage_of(c_, index);
      nets_.define(index,
                   nets_.add_wire(field_name(own.label(), index - own.first_field),
                                  c_.fields[index].bits, vector(bits, when_.last)),
                   when_.last);
    }
  }

 private:
  /// Makes `text` the signal, and carries it as far as it is read.
  void place(luts::signal s, std::string text, std::string const& name) {
    bits_[s].push_back(std::move(text));
    for (std::uint32_t cycle = when_.born[s]; cycle < when_.last_read[s]; ++cycle) {
      net& held = nets_.add_register(fmt::format("{}_q{}", name, cycle), 1);
      nets_.update(held, bits_[s].back());
      bits_[s].push_back(held.whole());
    }
  }

  std::string bit(luts::signal s, std::uint32_t cycle) const {
    return s <= luts::high ? fmt::format("1'b{}", s) : bits_[s][cycle - when_.born[s]];
  }

  std::string vector(std::span<luts::signal const> signals, std::uint32_t cycle) const {
    std::vector<std::string> parts;
    for (std::size_t i = signals.size(); i-- > 0;) parts.push_back(bit(signals[i], cycle));
    return fmt::format("{{{}}}", comma_list(parts));
  }

  std::string write_lut(luts::function const& f, std::uint32_t cycle, std::string const& name) {
    if (auto const same = f.as_signal()) return bit(*same, cycle);
    std::uint32_t const entries = 1U << f.count;
    std::string truth;
    for (std::size_t w = (entries + 63) / 64; w-- > 0;)
      put(truth, "{:0{}x}", f.truth[w], std::min((entries + 3) / 4, 16U));
    lut_sizes_.insert(f.count);
    put(nets_.logic(), "  wire {0};\n  {1}_lut{2} {0}_lut ({0}, {3}'h{4},\n      {5});\n", name,
        top_, f.count, entries, truth, vector(f.inputs(), cycle));
    return name;
  }

  /// As a subtraction, since Yosys may exchange the operands of a sum, and only the first reaches
  /// the carry cells without a LUT. The lowest column brings the carry in.
  void write_chain(luts::chain const& c, std::uint32_t cycle, std::string const& name) {
    auto const columns = static_cast<std::uint32_t>(c.direct.size());
    std::vector<std::string> differs;
    for (std::uint32_t i = columns; i-- > 0;)
      differs.push_back(write_lut(c.differs[i], cycle, fmt::format("{}_differs{}", name, i)));
    net& direct = nets_.add_wire(
        name + "_direct", columns + 2,
        fmt::format("{{1'b0, {}, {}}}", vector(c.direct, cycle), bit(c.carry_in, cycle)));
    net& sum = nets_.add_wire(
        name + "_sum", columns + 2,
        fmt::format("{0} - ~({0} ^ {{1'b0, {1}, 1'b0}})", direct.whole(), comma_list(differs)));
    for (std::uint32_t i = 0; i <= columns; ++i)
      if (when_.is_read[c.first_result + i])
        place(c.first_result + i, sum.slice(i + 1, 1), fmt::format("{}_sum{}", name, i));
  }

  netlist& nets_;
  circuit const& c_;
  luts::cycles const& when_;
  luts::mapped_logic const& logic_;
  std::string const& top_;
  std::set<std::uint32_t>& lut_sizes_;
  std::vector<std::vector<std::string>> bits_;  ///< By signal, then by cycles since it was born.
};

}  // namespace hardwire::rtl::detail
