#include "scratch.hpp"

#include <hardwire/io/export_header.hpp>

#include <cstdlib>

namespace {

/// Exports a one-layer classifier, and returns C++ that checks one answer of its frozen circuit.
std::string export_for_freezing(std::filesystem::path const& folder, std::string const& name,
                                std::uint32_t fan_in) {
  std::array const layers{hw::layer_spec{20, 1, 2, fan_in, 1, {}}};
  hw::topology const t{20, 1, layers};
  hw::owned_weights w{.fingerprint = hw::fingerprint(t)};
  for (std::int32_t const sign : {-1, 1}) {
    w.parameters.push_back(0);
    for (std::uint32_t pin = 0; pin < fan_in; ++pin) {
      w.wiring.push_back(pin);
      w.parameters.push_back(sign * 65536);
    }
  }
  hw::io::export_header({.name = name, .core = hw::lower(t, w.view())}, t, w.view(),
                        folder / (name + ".hpp"));
  return fmt::format(R"(#include "{0}.hpp"
using {0} = hw::classifier<hw::quantised<20, 1>, hw::network<hw::layer<hw::shape{{2, {1}, 1}}>>>;
static_assert(hw::reference::predict(hw::freeze<{0}, {0}_weights>, std::array<int, 20>{{}}) == 0);
static_assert(hw::reference::predict(hw::freeze<{0}, {0}_weights>, std::array<int, 20>{{1}}) == 1);
)",
                     name, fan_in);
}

}  // namespace

TEST_CASE("any name gives an identifier that is not reserved") {
  CHECK(hw::io::header_prefix("mnist_logicnet_xs") == "mnist_logicnet_xs");
  CHECK(hw::io::header_prefix("__My  net-2_") == "My_net_2");
  CHECK(hw::io::header_prefix("3d") == "model_3d");
  CHECK(hw::io::header_prefix("*/\n") == "model");
}

TEST_CASE("exported headers compile together, and hold the models' exact values and text") {
  scratch_folder const folder;
  auto awkward = hw::testing::random_model(7);
  awkward.name = "class */\n#error\\";
  awkward.column_names = {"\"};\n#error", "?\?/", "caf\xE9\\1"};
  awkward.categories = {{1, {"udp", "Tcp\"\n"}}};
  awkward.encoder.thresholds[0] = -INFINITY;
  awkward.encoder.inputs[0].fill = 0x1.fffffep-120F;
  hw::io::export_header(awkward, folder.path / "awkward.hpp");
  hw::circuit const c = awkward.core.view();
  auto const codes = hw::testing::random_codes(c, 3, 1);
  auto const row = std::span(codes).last(c.inputs);

  hw::io::export_header(hw::testing::random_regression(9), folder.path / "values.hpp");

  // Two models of one name, in two units.
  auto twin = hw::testing::random_model(8);
  twin.name = awkward.name;
  hw::io::export_header(twin, folder.path / "twin.hpp");
  folder.put("twin.cpp", R"(#include "twin.hpp"
void const* twin() { return &class_error_circuit; }
)");

  std::string source = R"(#include "awkward.hpp"
#include "values.hpp"
#include <hardwire/circuit/fault.hpp>
#include <hardwire/circuit/reference.hpp>
#include <hardwire/model/freeze.hpp>
#include <hardwire/model/types.hpp>
namespace hw = hardwire;
static_assert(!hw::find_fault(class_error_circuit));
static_assert(class_error_columns[0] == "\"};\n#error" && class_error_columns[1] == "?\?/");
static_assert(class_error_columns[2] == "caf\xE9\\1" && class_error_classes[0] == "class 0");
static_assert(class_error_encoder.thresholds[0] < std::numeric_limits<float>::lowest());
static_assert(class_error_encoder.inputs[0].fill == 0x1.fffffep-120F);
static_assert(hw::category_value(class_error_categories, 1, "tcp\"\n") == 1);
static_assert(hw::is_nan(hw::category_value(class_error_categories, 0, "udp")));
void const* twin();
static_assert(model_9_encoder.scaling == hw::row_scaling::power_of_two_sum);
static_assert(model_9_targets[1] == "twice");
int main() {
  std::array<std::int32_t, model_9_circuit.outputs.size()> const outputs{3};
  std::array<float, hw::decoded_width(model_9_decoder)> values{};
  std::array<float, hw::scratch_size(model_9_decoder)> scratch{};
  if (!hw::decode(model_9_decoder, outputs, values, scratch) || values[1] != 7) return 1;
  return twin() == &class_error_circuit;
}
)";
  auto const values = hw::reference::values(c, row);
  for (std::uint32_t const output : c.outputs)
    source += fmt::format(
        "static_assert(hw::reference::values(class_error_circuit, std::array{{{}}})[{}] == {});\n",
        fmt::join(row, ", "), output, values[output]);
  source += export_for_freezing(folder.path, "small", 3);
  source += export_for_freezing(folder.path, "large", 20);
  source += "static_assert(std::is_same_v<decltype(small_weights), hw::weights const>);\n";
  source += "static_assert(std::is_same_v<decltype(large_weights), hw::frozen_weights const>);\n";
  folder.put("main.cpp", source);

  auto const command = fmt::format(
      "cd '{}' && '{}' -std=c++20 -Wall -Wextra -Wconversion -Wno-missing-field-initializers "
      "-Werror -I'{}/include' main.cpp twin.cpp -o main && {} ./main",
      folder.path.string(), HARDWIRE_COMPILER, HARDWIRE_SOURCE_DIR, HARDWIRE_EMULATOR);
  CHECK(std::system(command.c_str()) == 0);
}
