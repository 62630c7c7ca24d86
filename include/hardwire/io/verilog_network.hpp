#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/io/verilog_netlist.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

// Checks that a netlist is a feed-forward network of tables, and takes its wires and registers out.
namespace hardwire::io::verilog {

/// A constant (0 or 1), a bit of the input word, or a bit of a table's value.
struct signal {
  driver kind = driver::none;
  std::uint32_t index = 0;
  std::uint32_t position = 0;

  bool operator==(signal const&) const = default;
};

struct network_table {
  flat_table const* contents = nullptr;
  std::vector<signal> address;
  std::uint32_t depth = 0;  ///< Tables on the longest path to it, itself included.
  /// Registers between the input and it. Unset where it reads constants alone.
  std::optional<std::uint32_t> delay;
};

struct network {
  std::uint32_t in_bits = 0;
  std::vector<network_table> tables;
  std::vector<signal> outputs;
  std::uint32_t depth = 0;
  std::uint32_t register_stages = 0;
};

class tracer {
 public:
  explicit tracer(netlist const& design) : design_(design), origins_(design.bits.size()) {}

  network trace() && {
    input_ = &data_input();
    result_.in_bits = static_cast<std::uint32_t>(input_->width());
    check_controls();
    result_.tables.resize(design_.tables.size());
    for (std::uint32_t i = 0; i < design_.tables.size(); ++i) visit(i, 0);

    net const& output = only_port(direction::output, [](net const&) { return true; });
    bit_list bits(output.width());
    std::iota(bits.begin(), bits.end(), output.first);
    network_table word = gather(bits, output.name.at, 0);
    if (word.depth == 0) refuse(output.name.at, "no case table drives the output");
    result_.outputs = std::move(word.address);
    result_.depth = word.depth;
    result_.register_stages = word.delay.value_or(0);
    return std::move(result_);
  }

 private:
  /// The bit at the start of a chain of copies and registers, and how many are registers.
  struct origin {
    std::uint32_t bit = unknown;
    std::uint32_t delay = 0;
  };
  static constexpr std::uint32_t unknown = ~0U;
  static constexpr std::uint32_t on_path = unknown - 1;

  origin origin_of(std::uint32_t bit) {
    bit_list path;
    for (; origins_[bit].bit == unknown; bit = design_.bits[bit].from) {
      driver const kind = design_.bits[bit].kind;
      if (kind != driver::copy && kind != driver::flip_flop) {
        origins_[bit].bit = bit;
        break;
      }
      origins_[bit].bit = on_path;
      path.push_back(bit);
    }
    origin found = origins_[bit];
    if (found.bit == on_path) design_.refuse_bit(bit, "is in a loop");
    if (design_.bits[found.bit].kind == driver::none)
      design_.refuse_bit(found.bit, "is read, but nothing drives it");
    for (; !path.empty(); path.pop_back()) {
      if (design_.bits[path.back()].kind == driver::flip_flop) ++found.delay;
      origins_[path.back()] = found;
    }
    return found;
  }

  template <class Test>
  net const& only_port(direction way, Test counts) const {
    char const* const what = way == direction::input ? "data input" : "output";
    net const* found = nullptr;
    for (net const& port : design_.ports) {
      if (port.port != way || !counts(port)) continue;
      if (found != nullptr)
        refuse(port.name.at, "{} is a second {}, after {}; the top must have one",
               port.name.shown(), what, found->name.shown());
      found = &port;
    }
    if (found == nullptr) refuse(design_.top.at, "the top has no {}", what);
    return *found;
  }

  /// Clocks and resets are single bits that no table reads.
  net const& data_input() {
    std::set<std::uint32_t> read;
    for (flat_table const& table : design_.tables)
      for (std::uint32_t const bit : table.address)
        if (std::uint32_t const start = origin_of(bit).bit;
            design_.bits[start].kind == driver::input)
          read.insert(start);
    return only_port(direction::input, [&](net const& port) {
      return port.width() > 1 || read.contains(port.first);
    });
  }

  bool is_data(std::uint32_t bit) const {
    return bit >= input_->first && bit - input_->first < result_.in_bits;
  }

  void check_controls() {
    auto const pin = [&](control const& c, char const* what) {
      origin const found = origin_of(c.bit);
      if (design_.bits[found.bit].kind != driver::input || found.delay > 0 || is_data(found.bit))
        refuse(c.at, "a register's {} must come straight from a port of its own", what);
      return found.bit;
    };
    for (control const& clock : design_.clocks)
      if (pin(clock, "clock") != pin(design_.clocks[0], "clock"))
        refuse(clock.at, "this register has a second clock");
    std::set<std::pair<std::uint32_t, bool>> levels;
    for (control const& reset : design_.resets) {
      if (origin_of(reset.bit).bit == (reset.level ? 1U : 0U)) continue;  // Tied off.
      std::uint32_t const bit = pin(reset, "reset");
      levels.emplace(bit, reset.level);
      if (levels.contains({bit, !reset.level}) || bit == pin(design_.clocks[0], "clock"))
        refuse(reset.at, "no level of this reset lets data through every register");
    }
  }

  /// Where some bits come from. They must all belong to the same sample.
  network_table gather(bit_list const& bits, place at, std::uint32_t nesting) {
    network_table all;
    all.address.reserve(bits.size());
    for (std::uint32_t const bit : bits) {
      origin const start = origin_of(bit);
      net_bit const& source = design_.bits[start.bit];
      signal& s = all.address.emplace_back(signal{source.kind, source.from, source.position});
      std::optional<std::uint32_t> delay;
      if (source.kind == driver::input) {
        if (!is_data(start.bit)) design_.refuse_bit(start.bit, "is not the data input");
        s.index -= input_->first;
        delay = start.delay;
      } else if (source.kind == driver::table) {
        network_table const& table = visit(source.from, nesting + 1);
        all.depth = std::max(all.depth, table.depth);
        if (table.delay) delay = *table.delay + start.delay;
      }
      if (delay && all.delay && delay != all.delay)
        refuse(at, "paths of {} and of {} registers meet here, which mixes samples", *all.delay,
               *delay);
      if (delay) all.delay = delay;
    }
    return all;
  }

  network_table const& visit(std::uint32_t index, std::uint32_t nesting) {
    network_table& table = result_.tables[index];
    flat_table const& contents = design_.tables[index];
    if (table.depth > 0) return table;
    if (table.contents != nullptr) refuse(contents.at, "this table is in a loop");
    table.contents = &contents;
    if (nesting < max_layers) table = gather(contents.address, contents.at, nesting);
    table.contents = &contents;
    if (nesting >= max_layers || ++table.depth > max_layers)
      refuse(contents.at, "the network is more than {} tables deep", max_layers);
    return table;
  }

  netlist const& design_;
  std::vector<origin> origins_;
  net const* input_ = nullptr;
  network result_;
};

}  // namespace hardwire::io::verilog
