#include "finite_differences.hpp"

#include <hardwire/train/softmax_head.hpp>

#include <cmath>

using namespace hardwire;

TEST_CASE("the head's loss is cross-entropy, and its gradients match finite differences") {
  generator random{1};
  train::softmax_head const head{.classes = 3, .score_range = 16};
  auto scores = testing::random_tiles(3, 15, random);
  train::tile<std::uint16_t> labels;
  for (auto& label : labels.rows) label = static_cast<std::uint16_t>(random.below(3));
  float const parameter = 1.5F;
  double exact = parameter;
  std::vector columns{testing::column_of(scores[0]), testing::column_of(scores[1]),
                      testing::column_of(scores[2])};
  auto const loss = [&] {
    double sum = 0;
    for (std::size_t row = 0; row < train::tile_rows; ++row) {
      auto const odds = [&](std::size_t c) {
        return std::exp(std::exp(exact) / 16 * columns[c][row]);
      };
      sum -= std::log(odds(labels.rows[row]) / (odds(0) + odds(1) + odds(2)));
    }
    return sum / train::tile_rows;
  };
  float gradient = 0;
  testing::float_tiles of_scores(3);
  CHECK(head.loss(&parameter, scores.data(), labels, of_scores.data(), &gradient) ==
        Approx(loss()).epsilon(1e-5));
  testing::check_gradient({&exact, 1}, {&gradient, 1}, loss);
  testing::check_gradient(columns[1], of_scores[1].rows, loss);
}
