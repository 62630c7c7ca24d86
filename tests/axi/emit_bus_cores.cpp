// Writes the cores of test_axi.py, a folder each. Their test benches' hex files are the reference
// evaluator's vectors.
#include <hardwire/model/lower.hpp>
#include <hardwire/rtl/emit.hpp>

#include "support/drawn_tree.hpp"
#include "support/random_tree.hpp"

#include <cstdint>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <numeric>
#include <string>
#include <vector>

namespace {

namespace hw = hardwire;

using model =
    hw::classifier<hw::feature_map<3, 2, 5>, hw::tensor_network<hw::tree{.bond = 3, .outputs = 2}>>;

/// Layers of four tables. Each is a permutation of its input, so that a wrong row shows.
hw::owned_circuit table_network(std::uint32_t layers, std::uint32_t bits) {
  hw::generator random{layers};
  hw::owned_circuit built;
  for (std::uint32_t i = 0; i < 4; ++i) built.add_input(bits);
  std::vector<std::uint32_t> address(bits);
  std::vector<std::uint32_t> entries(std::size_t{1} << bits);
  std::iota(entries.begin(), entries.end(), 0U);
  for (std::uint32_t layer = 0; layer < layers; ++layer) {
    built.begin_stage(hw::stage_kind::lookup, fmt::format("layer{}", layer), layer);
    for (std::uint32_t i = 0; i < 4; ++i) {
      for (std::uint32_t bit = 0; bit < bits; ++bit)
        address[bit] = hw::wire(4 * layer + (i + bit) % 4, bit);
      random.shuffle(entries);
      hw::pack_table(entries.data(), bits, bits, built.table(built.add_lookup(address, bits)));
    }
  }
  for (std::uint32_t i = 0; i < 4; ++i) built.add_output(4 * layers + i);
  return built;
}

/// One input bit, one output bit, and one contraction of `size` by `size` components between them.
hw::owned_circuit lone_contraction(std::uint32_t size) {
  hw::owned_circuit built;
  built.add_input(1);
  built.begin_stage(hw::stage_kind::rescale, "widened", 0);
  std::uint32_t const x = built.add_rescale(0, {.bits = 2, .is_signed = true});
  built.begin_stage(hw::stage_kind::contract, "node", 1);
  std::uint32_t const z =
      built.add_contract(std::vector(std::size_t{2} * size, x), size,
                         std::vector<std::int32_t>(std::size_t{size} * size, 1), 0, 2);
  built.begin_stage(hw::stage_kind::rescale, "narrowed", 2);
  built.add_output(built.add_rescale(z, {.bits = 1}));
  return built;
}

void emit_all(std::filesystem::path const& dir) {
  auto const emit = [&](hw::owned_circuit const& built, hw::rtl::emit_params const& params,
                        std::string const& folder = "") {
    hw::rtl::emit(built.view(), dir / (folder.empty() ? params.top : folder), params);
  };
  // Full rate takes every place of the first's FIFO, and one more than half of the second's.
  emit(table_network(2, 4), {.top = "tables", .axi_stream = true});
  emit(table_network(3, 5), {.top = "padded_tables", .axi_stream = true});
  emit(table_network(3, 5), {.top = "three_beats", .bus_bits = 8});
  emit(table_network(1, 4), {.top = "two_beats", .bus_bits = 8});
  hw::pipeline const none{hw::registers::none};
  emit(table_network(2, 4), {.top = "no_registers", .axi_stream = true, .pipeline = none});
  emit(table_network(2, 5), {.top = "narrow_no_registers", .bus_bits = 16, .pipeline = none});
  emit(table_network(15, 4), {.top = "deep",
                              .axi_stream = true,
                              .pipeline = {hw::registers::by_levels, 1},
                              .clock_enable = true});
  // Rows of one beat, with answers of four.
  auto fanned = table_network(1, 2);
  for (std::uint32_t i = 0; i < 11; ++i) fanned.add_output(i % 8);
  emit(fanned, {.top = "long_answers", .bus_bits = 8});

  auto const& drawn = hw::testing::drawn_tree<model>;
  std::vector<std::int32_t> values(drawn.parameters.begin(), drawn.parameters.end());
  auto const tree = [&] { return hw::lower(model::topology, {drawn.fingerprint, {}, values}); };
  hw::contract_params const partial{hw::architecture::partial_parallel, 2};
  emit(tree(), {.top = "full", .axi_stream = true});
  emit(tree(), {.top = "partial", .contraction = partial, .axi_stream = true});
  emit(tree(), {.top = "narrow_partial", .contraction = partial, .bus_bits = 8});
  emit(tree(), {.top = "narrow_loadable", .weight_registers = true, .bus_bits = 8});
  emit(tree(), {.top = "full_loadable", .weight_registers = true});
  emit(tree(), {.top = "partial_loadable", .contraction = partial, .weight_registers = true});

  emit(lone_contraction(1), {.top = "core", .weight_registers = true});
  emit(lone_contraction(4), {.top = "word", .contraction = partial, .weight_registers = true});

  hw::rtl::emit_params const other{
      .top = "other",
      .class_names = {"*/ ends in a backslash \\", "two\n#error lines ?\?/"},
      .weight_registers = true};
  values.back() += 3000;
  emit(tree(), other, "last_weight_changed");

  hw::generator random{7};
  for (hw::tree_node const& node : hw::contraction_schedule<model>) {
    values[node.first_parameter] += 5;
    for (std::size_t i = 1; i < node.parameter_count(); ++i)
      values[node.first_parameter + i] = hw::testing::extreme_value(random, 16);
  }
  emit(tree(), other, "retrained");

  values.front() += 1;
  emit(tree(), other, "feature_map_changed");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw hw::error("usage: emit_bus_cores DIR");
  emit_all(argv[1]);
} catch (std::exception const& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
