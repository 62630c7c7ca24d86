#include <hardwire/cpu/loaded.hpp>

#include "cpu/agreement.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace hardwire::testing {
namespace {

/// Thermometers, hashes, tables with a bit a class, copies of those bits, and their counts.
owned_circuit hashed_votes(std::uint32_t inputs, std::uint32_t input_bits, std::uint32_t hash_bits,
                           std::uint32_t classes) {
  constexpr std::uint32_t tables = 37;
  generator random{inputs};
  owned_circuit built;
  for (std::uint32_t i = 0; i < inputs; ++i) built.add_input(input_bits);
  built.begin_stage(stage_kind::compare, "thermometer", 0);
  std::vector<std::int32_t> values(5);
  for (std::uint32_t i = 0; i < inputs; ++i) {
    for (auto& threshold : values)
      threshold = static_cast<std::int32_t>(random.below((1U << input_bits) + 3)) - 1;
    built.add_compare(i, values);
  }

  built.begin_stage(stage_kind::parity, "hashes", 1);
  std::uint32_t const first_hash = built.next_field();
  std::vector<std::uint32_t> sources;
  for (std::uint32_t t = 0; t < tables; ++t) {
    sources.resize(hash_bits + 1 + random.below(9));
    values.resize(sources.size());
    for (auto& source : sources) source = wire(inputs + random.below(inputs), random.below(5));
    for (auto& mask : values) mask = static_cast<std::int32_t>(random.below(1U << hash_bits));
    built.add_parity(sources, values, hash_bits);
  }

  built.begin_stage(stage_kind::lookup, "tables", 2);
  sources.resize(hash_bits);
  for (std::uint32_t t = 0; t < tables; ++t) {
    for (std::uint32_t bit = 0; bit < hash_bits; ++bit) sources[bit] = wire(first_hash + t, bit);
    std::uint64_t* const table = built.table(built.add_lookup(sources, classes));
    std::vector<std::uint64_t> entries(std::size_t{1} << hash_bits);
    for (auto& entry : entries) entry = random.next();
    pack_table(entries.data(), hash_bits, classes, table);
  }

  built.begin_stage(stage_kind::lookup, "votes", 2);
  std::uint32_t const first_vote = built.next_field();
  for (std::uint32_t i = 0; i < tables * classes; ++i) {
    std::uint32_t const address[] = {wire(first_hash + tables + i / classes, i % classes)};
    *built.table(built.add_lookup(address, 1)) = 0b10;
  }

  built.begin_stage(stage_kind::sum, "scores", 3);
  std::vector<std::uint32_t> scores(classes);
  sources.resize(tables);
  values.resize(tables);
  for (std::uint32_t k = 0; k < classes; ++k) {
    for (std::uint32_t t = 0; t < tables; ++t) {
      sources[t] = first_vote + t * classes + k;
      values[t] = t < 30 ? 1 : -3;
    }
    scores[k] = built.add_sum(sources, values, static_cast<std::int32_t>(k) - 1);
  }
  built.add_classes(scores, 4);
  return built;
}

}  // namespace

TEST_CASE("a row of a weightless network runs in vectors, and equals the reference") {
  using cpu::detail::row_kernel;
  struct shape {
    std::uint32_t inputs, input_bits, hash_bits, classes;
  };
  for (shape const s : {shape{9, 8, 10, 2}, shape{17, 3, 6, 10}, shape{131, 2, 11, 5}}) {
    CAPTURE(s.inputs);
    auto const built = hashed_votes(s.inputs, s.input_bits, s.hash_bits, s.classes);
    circuit const c = built.view();
    auto const steps = cpu::detail::plan(c, 64, 0).row_steps;
    for (row_kernel const kind : {row_kernel::lane_compares, row_kernel::lane_parities,
                                  row_kernel::lane_tables, row_kernel::count})
      CHECK(std::any_of(steps.begin(), steps.end(), [&](auto step) { return step.kind == kind; }));
    cpu::loaded const engine(c);
    require_agreement(engine, c, random_codes<std::uint8_t>(c, 100, 1));
    require_agreement(engine, c, random_codes<std::uint16_t>(c, 100, 2));
  }
}

}  // namespace hardwire::testing
