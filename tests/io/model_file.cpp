#include "scratch.hpp"

#include <hardwire/io/model_file.hpp>

namespace {

bool same_model(hw::saved_model const& a, hw::saved_model const& b) {
  auto const rest = [](hw::saved_model const& m) {
    return std::tie(m.name, m.encoder, m.column_names, m.label_name, m.class_names, m.arrays,
                    m.training, m.label_position, m.decoder, m.target_names, m.target_positions);
  };
  return a.core.view() == b.core.view() && rest(a) == rest(b);
}

}  // namespace

TEST_CASE("random models come back whole, and save to the same bytes again") {
  scratch_folder const folder;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    auto const model =
        seed % 3 == 0 ? hw::testing::random_regression(seed) : hw::testing::random_model(seed);
    hw::io::save(model, folder.path / "a.npz");
    auto const loaded = hw::io::load(folder.path / "a.npz");
    REQUIRE(same_model(loaded, model));
    hw::io::save(loaded, folder.path / "b.npz");
    REQUIRE(hw::testing::bytes_of(folder.path / "a.npz") ==
            hw::testing::bytes_of(folder.path / "b.npz"));
  }
}

TEST_CASE("a model needs no decision, encoder or names") {
  scratch_folder const folder;
  hw::saved_model model{.core = hw::testing::random_circuit(1)};
  model.core.set_decision(hw::no_field);
  hw::io::save(model, folder.path / "a.npz");
  CHECK(same_model(hw::io::load(folder.path / "a.npz"), model));
}

// Never write this fixture again: it stands for the files that users already have.
TEST_CASE("a file of format version 1 opens and gives its answers") {
  auto const model = hw::io::load(HARDWIRE_SOURCE_DIR "/tests/io/fixtures/version1.npz");
  CHECK(model.column_names == strings{"width", "height"});
  CHECK(model.class_names == strings{"wide", "tall"});
  CHECK(model.label_name == "shape");
  CHECK(model.label_position == 2U);
  CHECK(model.arrays.at("note").shape == std::vector<std::size_t>{2});
  for (std::int32_t width = 0; width < 4; ++width) {
    for (std::int32_t height = 0; height < 4; ++height) {
      std::vector<std::uint8_t> codes(2);
      hw::reference::encode(model.encoder.view(),
                            std::vector{static_cast<float>(width), static_cast<float>(height)},
                            std::span(codes));
      std::vector<std::int32_t> outputs(3);
      hw::reference::evaluate(model.core.view(), codes, outputs);
      CHECK(outputs == std::vector{width - height, height - width, height > width ? 1 : 0});
    }
  }
}

TEST_CASE("a truncated or damaged file is refused, or is still the same model") {
  scratch_folder const folder;
  auto const model = hw::testing::random_model(3);
  hw::io::save(model, folder.path / "a.npz");
  std::string const sound = hw::testing::bytes_of(folder.path / "a.npz");
  hw::generator random{1};
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::size_t const at = random.next() % sound.size();
    CHECK_THROWS_WITH(hw::io::load(folder.put("cut.npz", sound.substr(0, at))),
                      ContainsSubstring("cut.npz: "));
    std::string damaged = sound;
    damaged[at] = static_cast<char>(random.next());
    try {
      auto const loaded = hw::io::load(folder.put("damaged.npz", damaged));
      CHECK(same_model(loaded, model));
    } catch (hw::error const&) {
      ++refused;
    }
  }
  CHECK(refused > 100);
}

TEST_CASE("a well-packed file with wrong numbers in it is refused, or is safe to run") {
  scratch_folder const folder;
  auto const path = folder.path / "a.npz";
  hw::io::save(hw::testing::random_model(5), path);
  auto const sound = hw::io::read_npz(path);
  hw::generator random{1};
  int refused = 0;
  for (int trial = 0; trial < 600; ++trial) {
    auto arrays = sound;
    auto& array = std::next(arrays.begin(), trial % std::ssize(arrays))->second;
    if (auto* const values = std::get_if<std::vector<std::uint32_t>>(&array.values))
      (*values)[random.next() % values->size()] =
          static_cast<std::uint32_t>(random.next()) >> random.below(32);
    else
      array = {{0}, strings{}};
    hw::io::write_npz(path, arrays);
    try {
      auto const model = hw::io::load(path);
      std::vector<std::uint16_t> codes(model.core.view().inputs);
      hw::reference::encode(model.encoder.view(), std::vector<float>(model.encoder.columns),
                            std::span(codes));
      CHECK(hw::reference::predict(model.core.view(), codes) < hw::class_names_of(model).size());
    } catch (hw::error const&) {
      ++refused;
    }
  }
  CHECK(refused > 300);
}

TEST_CASE("a model whose encoder or names disagree with its circuit is not saved") {
  scratch_folder const folder;
  auto const refusal = [&](auto change, std::string const& message) {
    auto model = hw::testing::random_model(5);
    change(model);
    CHECK_THROWS_WITH(hw::io::save(model, folder.path / "a.npz"), ContainsSubstring(message));
  };
  refusal([](auto& m) { m.encoder.inputs.emplace_back(); }, "one rule an input");
  refusal([](auto& m) { m.encoder.inputs[0].column = 3; }, "column that does not exist");
  refusal([](auto& m) { m.encoder.thresholds[0] = NAN; }, "not a number");
  refusal([](auto& m) { m.column_names.pop_back(); }, "one name a column");
  refusal([](auto& m) { m.class_names[0] = "two\nlines"; }, "control character");
  refusal([](auto& m) { m.class_names.push_back("class 0"); }, "same name");
  CHECK(std::filesystem::is_empty(folder.path));
}
