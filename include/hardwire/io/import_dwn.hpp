#pragma once

#include <hardwire/circuit/table.hpp>
#include <hardwire/io/import_source.hpp>
#include <hardwire/io/import_thermometer.hpp>
#include <hardwire/model/dwn_lower.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

// The arrays of a differentiable weightless network.
namespace hardwire::io::arrays {

inline constexpr std::size_t max_dwn_layers = 256;
inline constexpr std::size_t max_dwn_tables = std::size_t{1} << 22;

/// Gathers the arrays of a `dwn_network`.
class dwn_reader {
 public:
  explicit dwn_reader(source& from)
      : from_(from),
        input_(read_stated_thermometer(from)),
        rule_(from),
        first_is_highest_(from.choice("address_order", {"lsb_first", "msb_first"}) == 1) {}

  saved_model read() && {
    do {
      add_layer(std::to_string(layer_sizes_.size()));
    } while (from_.has(fmt::format("wiring_{}", layer_sizes_.size())));
    return {.core = lower_dwn({input_.features, input_.thresholds, layer_sizes_, fan_ins_, wiring_,
                               words_, group_sizes()}),
            .encoder = std::move(input_.encoder)};
  }

 private:
  void add_layer(std::string const& number) {
    source_array const wiring = from_.get("wiring_" + number, "its shape is (tables, fan-in)");
    source_array const tables = from_.get("tables_" + number, "its shape is (tables, 2^fan-in)");
    wiring.need_shape(
        wiring.shape().size() == 2 && wiring.size() > 0 && wiring.shape()[1] <= max_address_bits,
        "(tables, fan-in), with a fan-in of 1 to 20");
    std::size_t const count = wiring.shape()[0];
    tables.need_sizes({count, std::size_t{1} << wiring.shape()[1]}, "tables and 2^fan-in");
    if (layer_sizes_.size() == max_dwn_layers || fan_ins_.size() + count > max_dwn_tables)
      throw wiring.fault("it is past the limit of 256 layers or 4,194,304 tables");
    rule_.check(tables);
    for (std::size_t t = 0; t < count; ++t) add_table(wiring, tables, t);
    layer_sizes_.push_back(static_cast<std::uint32_t>(count));
  }

  void add_table(source_array const& wiring, source_array const& tables, std::size_t t) {
    std::size_t const pins = wiring.shape()[1];
    bool const is_first = layer_sizes_.empty();
    std::size_t const sources = is_first ? input_.bits.size() : layer_sizes_.back();
    // For each of our addresses, the source's. A pin of -1 is held at 0, and so takes no part.
    std::vector<std::size_t> addresses{0};
    std::uint32_t fan_in = 0;
    for (std::size_t pin = 0; pin < pins; ++pin) {
      std::int32_t const given = wiring.whole(t * pins + pin, -1, sources - 1);
      if (given < 0) continue;
      auto const bit = static_cast<std::uint32_t>(given);
      wiring_.push_back(
          is_first ? input_.bits[bit].feature * input_.thresholds + input_.bits[bit].rank : bit);
      std::size_t const weight = std::size_t{1} << (first_is_highest_ ? pins - 1 - pin : pin);
      std::size_t const half = std::size_t{1} << fan_in++;
      addresses.resize(2 * half);
      for (std::size_t a = 0; a < half; ++a) addresses[half + a] = addresses[a] | weight;
    }
    fan_ins_.push_back(fan_in);
    std::size_t const first = words_.size();
    words_.resize(first + table_words(fan_in, 1));
    for (std::size_t a = 0; a < addresses.size(); ++a)
      if (rule_.is_set(tables.finite((t << pins) + addresses[a])))
        words_[first + a / 64] |= std::uint64_t{1} << a % 64;
  }

  std::vector<std::uint32_t> group_sizes() {
    source_array const given =
        from_.get("group_sizes", "for each class, it counts tables of the last layer");
    given.need_shape(given.shape().size() == 1 && given.size() >= 2 && given.size() <= max_classes,
                     "(classes), with 2 to 65,536 classes");
    std::vector<std::uint32_t> sizes(given.size());
    std::size_t total = 0;
    for (std::size_t c = 0; c < sizes.size(); ++c) {
      sizes[c] = given.index(c, max_dwn_tables + 1);
      total += sizes[c];
    }
    if (total != layer_sizes_.back())
      throw given.fault(
          fmt::format("its sum is {}, but the last layer, \"wiring_{}\", has {} tables", total,
                      layer_sizes_.size() - 1, layer_sizes_.back()));
    return sizes;
  }

  source& from_;
  thermometer input_;
  entry_rule rule_;
  bool first_is_highest_;
  std::vector<std::uint32_t> layer_sizes_;
  std::vector<std::uint32_t> fan_ins_;
  std::vector<std::uint32_t> wiring_;
  std::vector<std::uint64_t> words_;
};

}  // namespace hardwire::io::arrays
