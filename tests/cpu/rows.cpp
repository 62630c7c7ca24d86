#include <hardwire/cpu/loaded.hpp>

#include "cpu/agreement.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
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

/// Layers of narrow tables, some of whose wires skip layers. Between some layers stand weighted
/// sums, most of which only their rescalings read.
owned_circuit tables_and_sums(std::uint64_t seed) {
  generator random{seed};
  owned_circuit built;
  std::uint32_t const input_bits = 1 + random.below(6);
  for (auto n = 1 + random.below(seed % 4 == 0 ? 900 : 70); n > 0; --n) built.add_input(input_bits);
  std::uint32_t first = 0;
  std::uint32_t layer = 0;
  auto const add_stage = [&](stage_kind kind, std::uint32_t count, auto add) {
    std::uint32_t const end = built.next_field();
    built.begin_stage(kind, "stage" + std::to_string(layer), layer);
    ++layer;
    auto const source = [&] {
      return seed % 3 == 0 && random.below(30) == 0 ? random.below(end)
                                                    : first + random.below(end - first);
    };
    for (std::uint32_t i = 0; i < count; ++i) add(source);
    first = end;
  };
  auto const add_table = [&](auto source) {
    std::vector<std::uint32_t> address(2 + random.below(static_cast<std::uint32_t>(1 + seed % 8)));
    for (auto& pin : address) {
      std::uint32_t const from = source();
      pin = wire(from, random.below(built.bits(from)));
    }
    std::uint32_t const index =
        built.add_lookup(address, 1 + random.below(4), random.below(2) == 0);
    std::generate_n(built.table(index), built.view().fields.back().word_count,
                    [&] { return random.next(); });
  };
  auto const add_sum = [&](auto source) {
    std::vector<std::uint32_t> terms(1 + random.below(5));
    std::vector<std::int32_t> weights(terms.size());
    for (auto& term : terms) {
      term = source();
      if (built.bits(term) > 6) term = 0;
    }
    for (auto& weight : weights)
      weight = (static_cast<std::int32_t>(random.below(7)) - 3)
               << random.below(seed % 2 == 0 ? 1 : 20);
    built.add_sum(terms, weights, static_cast<std::int32_t>(random.below(41)) - 20);
  };
  auto const add_rescale = [&](auto source) {
    built.add_rescale(source(), {.magnitude = random.below(3) == 0,
                                 .shift = random.below(4),
                                 .bits = 2 + random.below(9),
                                 .is_signed = random.below(2) == 0});
  };
  for (auto n = 2 + random.below(3); n > 0; --n) {
    add_stage(stage_kind::lookup, 1 + random.below(seed % 5 == 0 ? 400 : 70), add_table);
    if (random.below(2) == 0) continue;
    add_stage(stage_kind::sum, 1 + random.below(40), add_sum);
    if (random.below(3) == 0) built.add_output(first);
    if (random.below(4) != 0) add_stage(stage_kind::rescale, 1 + random.below(40), add_rescale);
  }
  std::vector<std::uint32_t> scores(std::min(built.next_field() - first, 200U));
  std::iota(scores.begin(), scores.end(), first);
  built.add_classes(scores, layer);
  return built;
}

}  // namespace

TEST_CASE("a row of tables, sums and rescalings runs in vectors, and equals the reference") {
  using cpu::detail::row_kernel;
  std::vector<cpu::detail::row_step> steps;
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    auto const built = tables_and_sums(seed);
    circuit const c = built.view();
    REQUIRE_FALSE(find_fault(c));
    auto const own = cpu::detail::plan(c, {.lanes = 64, .has_permutes = true}, 0).row_steps;
    steps.insert(steps.end(), own.begin(), own.end());
    require_agreement(cpu::loaded(c), c, random_codes(c, 40, seed));
  }
  CHECK(std::ranges::count(steps, row_kernel::lane_sums, &cpu::detail::row_step::kind) > 5);
  CHECK(std::ranges::count(steps, row_kernel::lane_rescales, &cpu::detail::row_step::kind) > 5);
  CHECK(std::ranges::count(steps, true, &cpu::detail::row_step::takes_bytes) > 5);
  CHECK(std::ranges::any_of(steps, [](auto step) { return step.is_permuted && step.count > 1; }));
}

TEST_CASE("a sum that many rescalings read is planned once") {
  auto const planned_words = [](std::uint32_t size) {
    owned_circuit built;
    std::vector<std::uint32_t> terms(size);
    for (auto& term : terms) term = built.add_input(2);
    built.begin_stage(stage_kind::sum, "total", 0);
    std::uint32_t const total = built.add_sum(terms, std::vector<std::int32_t>(size, 1), 0);
    built.begin_stage(stage_kind::rescale, "scaled", 1);
    for (std::uint32_t i = 0; i < size; ++i)
      built.add_output(built.add_rescale(total, {.shift = i % 8, .bits = 4}));
    return cpu::detail::plan(built.view(), {.lanes = 64, .has_permutes = true}, 0).vectors.count;
  };
  CHECK(planned_words(320) <= 11 * planned_words(32));
}

TEST_CASE("a row of a weightless network runs in vectors, and equals the reference") {
  using cpu::detail::row_kernel;
  struct shape {
    std::uint32_t inputs, input_bits, hash_bits, classes;
  };
  std::vector<cpu::detail::row_step> steps;
  for (shape const s : {shape{9, 8, 10, 2}, shape{17, 3, 6, 10}, shape{131, 2, 11, 5}}) {
    CAPTURE(s.inputs);
    auto const built = hashed_votes(s.inputs, s.input_bits, s.hash_bits, s.classes);
    circuit const c = built.view();
    auto const own = cpu::detail::plan(c, {.lanes = 64}, 0).row_steps;
    steps.insert(steps.end(), own.begin(), own.end());
    cpu::loaded const engine(c);
    require_agreement(engine, c, random_codes<std::uint8_t>(c, 100, 1));
    require_agreement(engine, c, random_codes<std::uint16_t>(c, 100, 2));
  }
  for (row_kernel const kind : {row_kernel::lane_compares, row_kernel::lane_parities,
                                row_kernel::lane_tables, row_kernel::popcount})
    CHECK(std::ranges::count(steps, kind, &cpu::detail::row_step::kind) > 0);
}

}  // namespace hardwire::testing
