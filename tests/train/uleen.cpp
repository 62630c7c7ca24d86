#include "plain_filters.hpp"
#include "support/catch.hpp"

#include <hardwire/train/uleen.hpp>

#include <cmath>
#include <map>
#include <numeric>
#include <set>

using namespace hardwire;

namespace {

/// A submodel's mean cross-entropy in doubles, with no dropout. Each sign is that of `base`, plus
/// how far `moved` lies from it: the function whose gradient is the straight-through one.
double plain_uleen_loss(topology const& t, train::filter_bank const& bank, coded_rows const& rows,
                        train::uleen_state& base, train::uleen_state& moved,
                        std::uint32_t submodel) {
  auto const filters = static_cast<double>(t.layout_of(t.weightless.submodels[submodel]).filters());
  double const gain = std::exp(double{moved.gain(submodel)}) / (8 * std::sqrt(filters));
  double loss = 0;
  for (std::size_t r = 0; r < rows.rows(); ++r) {
    std::vector<double> scores(t.outputs());
    for (std::size_t c = 0; c < scores.size(); ++c) scores[c] = 2.0 * moved.bias(submodel, c);
    for (std::size_t table = 0; table < bank.tables().size(); ++table) {
      train::filter_table const& f = bank.tables()[table];
      if (f.submodel != submodel) continue;
      auto const reads = testing::plain_reads(t, bank.weights(), f, rows.row(r));
      for (std::size_t c = 0; c < f.classes; ++c) {
        std::map<int, std::vector<double>> moves_by_sign;
        for (std::size_t const at : reads) {
          float const value = base.values(table)[at * f.classes + c];
          moves_by_sign[value >= 0 ? 1 : -1].push_back(
              double{moved.values(table)[at * f.classes + c]} - value);
        }
        auto const& [least, moves] = *moves_by_sign.begin();
        scores[f.first_class + c] += least + std::accumulate(moves.begin(), moves.end(), 0.0) /
                                                 static_cast<double>(moves.size());
      }
    }
    double odds = 0;
    for (double const score : scores) odds += std::exp(gain * score);
    loss += std::log(odds) - gain * scores[rows.labels[r]];
  }
  return loss / static_cast<double>(rows.rows());
}

}  // namespace

TEST_CASE("ULEEN's gradients equal the finite differences of each submodel's own loss") {
  topology const t =
      GENERATE(classifier<thermometer<5, 2>,
                          uleen<3, hardwire::filter{4, 8, 2}, hardwire::filter{6, 4, 1}>>::topology,
               classifier<thermometer<5, 2>, uleen<19, hardwire::filter{6, 8, 3}>>::topology);
  coded_rows const rows = testing::thermometer_rows(t, 128, generator{1});
  train::uleen_learner student(t, rows, {.batch = 128, .input_noise = 0, .dropout = 0},
                               generator{2});
  train::uleen_state base = student.state();
  train::filter_bank const bank = student.bank();
  float const loss = student.step(in_order(128), 0, 0, 100);
  // After one step, Adam's mean is a tenth of the gradient.
  std::vector<float> const mean = student.state().mean;
  train::uleen_state moved = base;
  auto const check = [&](float& value, std::uint32_t submodel) {
    float const kept = value;
    value = kept + 0.01F;
    double const above = plain_uleen_loss(t, bank, rows, base, moved, submodel);
    value = kept - 0.01F;
    double const below = plain_uleen_loss(t, bank, rows, base, moved, submodel);
    value = kept;
    return std::pair{10.0 * mean[static_cast<std::size_t>(&value - moved.parameters.data())],
                     (above - below) / 0.02};
  };
  generator random{3};
  for (std::size_t table = 0; table < bank.tables().size(); ++table) {
    train::filter_table const& f = bank.tables()[table];
    for (int i = 0; i < 5; ++i) {
      auto const [found, expected] =
          check(moved.values(table)[random.below(f.shape.entries * f.classes)], f.submodel);
      CHECK(std::abs(found - expected) < 1e-5);
    }
  }
  double expected_loss = 0;
  for (std::uint32_t s = 0; s < t.weightless.submodels.size(); ++s) {
    for (float* const value : {&moved.gain(s), &moved.bias(s, 1)}) {
      auto const [found, expected] = check(*value, s);
      CHECK(std::abs(found - expected) < 1e-4);
    }
    expected_loss += plain_uleen_loss(t, bank, rows, base, moved, s);
  }
  CHECK(std::abs(loss * static_cast<double>(t.weightless.submodels.size()) - expected_loss) < 1e-4);
}

TEST_CASE("a dropped answer adds to no score and passes no gradient") {
  topology const t = classifier<thermometer<2, 1>, uleen<3, filter{2, 2, 1}>>::topology;
  train::filter_bank bank(t, generator{1});
  train::filter_table const& f = bank.tables()[0];
  bank.entries(f)[0] = 0b011;
  train::word_tile const addresses;
  std::vector<std::int32_t> const kept(train::tile_rows, 0b110);
  std::vector<train::tile<float>> scores(3);
  train::add_answers(bank, f, {&addresses, kept.data()}, scores.data());
  CHECK(std::vector{scores[0].rows[77], scores[1].rows[77], scores[2].rows[77]} ==
        std::vector{0.0F, 1.0F, -1.0F});
  std::vector<train::class_values> const of_rows(train::tile_rows, {{1, 2, 3}});
  std::vector<train::class_values> of_entries(2);
  train::add_entry_gradients(f, bank.entries(f).data(), {&addresses, kept.data()}, of_rows.data(),
                             of_entries.data());
  CHECK(std::vector(of_entries[0].of, of_entries[0].of + 3) == std::vector{0.0F, 256.0F, 384.0F});
}

TEST_CASE("pruning takes the filters that tell least about the classes") {
  topology const t = classifier<thermometer<4, 1>, uleen<2, filter{1, 2, 1}>>::topology;
  train::filter_bank bank(t, generator{1});
  for (train::filter_table const& f : bank.tables())
    std::ranges::copy(std::vector{0b01, 0b10}, bank.entries(f).begin());
  // Features 1 and 2 follow the label; the others are constant.
  coded_rows const rows{
      .inputs = 4, .codes = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 1}, .labels = {0, 0, 1}};
  auto const uses = train::measure_use(bank, rows, in_order(3));
  std::set<std::uint32_t> features;
  for (std::size_t const table : train::least_useful(bank.tables(), uses, 0.6F))
    features.insert(bank.weights().wiring[table]);
  CHECK(features == std::set{0U, 3U});
}

TEST_CASE("a shift moves a whole image by at most a pixel, in each of the nine ways") {
  constexpr int width = 5;
  constexpr int height = 4;
  std::vector<train::tile<std::uint16_t>> pixels(std::size_t{width} * height);
  for (std::uint16_t i = 0; auto& pixel : pixels) std::ranges::fill(pixel.rows, i++);
  train::shift_images(pixels, width, generator{1});
  std::set<int> ways;
  for (std::size_t row = 0; row < train::tile_rows; ++row) {
    int const source = pixels[width + 1].rows[row];
    ways.insert(source);
    for (int i = 0; auto const& pixel : pixels) {
      int const x = std::clamp(i % width + source % width - 1, 0, width - 1);
      int const y = std::clamp(i / width + source / width - 1, 0, height - 1);
      REQUIRE(pixel.rows[row] == y * width + x);
      ++i;
    }
  }
  CHECK(ways == std::set{0, 1, 2, 5, 6, 7, 10, 11, 12});
}
