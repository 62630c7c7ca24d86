#pragma once

#include <hardwire/data/split.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

namespace hardwire::train {

/// How far a row of predicted values is from the true ones: the mean squared error, plus, given the
/// cells' places, the sliced earth mover's distance (Rabin, Peyré, Delon and Bernot, 2011). That is
/// the mean distance along several lines, on each of which it is the area between two running sums.
class value_loss {
 public:
  /// With `cells`, predictions must be positive and true values not negative.
  value_loss(std::size_t width, std::span<cell_place const> cells) : width_(width) {
    float length = 0;
    for (std::size_t line = 0; line < (cells.empty() ? 0 : lines); ++line) {
      float const angle = std::numbers::pi_v<float> * (static_cast<float>(line) + 0.5F) / lines;
      auto const along = [&](std::uint32_t cell) {
        return cells[cell].x * std::cos(angle) + cells[cell].y * std::sin(angle);
      };
      row_list order = in_order(width);
      std::ranges::stable_sort(order, {}, along);
      for (std::size_t i = 0; i < width; ++i)
        stops_.push_back({order[i], along(order[std::min(i + 1, width - 1)]) - along(order[i])});
      length += along(order.back()) - along(order.front());
    }
    // In units of the sensor's width, so that those of the places do not matter.
    for (stop& s : stops_) s.gap /= length > 0 ? length : 1;
  }

  /// Sets each row's loss, and the `gradients` of their mean. `scratch` holds a tile a value.
  void operator()(tile<float> const* predicted, tile<float> const* truth, tile<float>& losses,
                  tile<float>* gradients, tile<float>* scratch) const {
    using namespace simd;
    float const share = 1 / static_cast<float>(width_);
    for (std::size_t row = 0; row < tile_rows; row += lanes()) {
      for (std::size_t k = 0; k < width_; ++k) store(all(0), gradients[k], row);
      vector loss = stops_.empty() ? all(0) : moved(predicted, truth, gradients, scratch, row);
      for (std::size_t k = 0; k < width_; ++k) {
        vector const excess = hn::Sub(load(predicted[k], row), load(truth[k], row));
        loss = hn::MulAdd(hn::Mul(excess, all(share)), excess, loss);
        vector const slope = hn::MulAdd(excess, all(2 * share), load(gradients[k], row));
        store(hn::Mul(slope, all(1.0F / tile_rows)), gradients[k], row);
      }
      store(loss, losses, row);
    }
  }

 private:
  static constexpr std::size_t lines = 8;

  struct stop {
    std::uint32_t cell;
    float gap;  ///< To the next cell on the line.
  };

  /// The sliced distance of one vector of rows, each scaled to sum 1. An empty row has none.
  simd::vector moved(tile<float> const* predicted, tile<float> const* truth, tile<float>* gradients,
                     tile<float>* excess, std::size_t row) const {
    using namespace simd;
    vector predicted_sum = all(0);
    vector true_sum = all(0);
    for (std::size_t k = 0; k < width_; ++k) {
      predicted_sum = hn::Add(predicted_sum, load(predicted[k], row));
      true_sum = hn::Add(true_sum, load(truth[k], row));
    }
    auto const inverse = [&](vector sum) {
      return hn::IfThenElseZero(hn::Gt(true_sum, all(0)), hn::Div(all(1), sum));
    };
    vector const to_share = inverse(predicted_sum);
    vector const to_true_share = inverse(true_sum);
    for (std::size_t k = 0; k < width_; ++k)
      store(hn::MulSub(load(predicted[k], row), to_share,
                       hn::Mul(load(truth[k], row), to_true_share)),
            excess[k], row);

    // A cell's share raises the running sum at every later gap. Lowering it at every earlier one
    // differs by a constant, which the scaling to sum 1 removes.
    vector distance = all(0);
    for (std::size_t first = 0; first < stops_.size(); first += width_) {
      vector carried = all(0);
      vector slope = all(0);
      for (stop const s : std::span(stops_).subspan(first, width_)) {
        store(hn::Add(load(gradients[s.cell], row), slope), gradients[s.cell], row);
        carried = hn::Add(carried, load(excess[s.cell], row));
        vector const signed_gap = hn::CopySign(all(s.gap), carried);
        distance = hn::MulAdd(signed_gap, carried, distance);
        slope = hn::Sub(slope, signed_gap);
      }
    }
    vector mean = all(0);
    for (std::size_t k = 0; k < width_; ++k)
      mean = hn::MulAdd(load(gradients[k], row), hn::Mul(load(predicted[k], row), to_share), mean);
    for (std::size_t k = 0; k < width_; ++k)
      store(hn::Mul(hn::Sub(load(gradients[k], row), mean), to_share), gradients[k], row);
    return distance;
  }

  std::size_t width_;
  std::vector<stop> stops_;  ///< Every cell in order along each line in turn.
};

}  // namespace hardwire::train
