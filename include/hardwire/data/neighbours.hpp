#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/split.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

// Nearest rows, in time that grows as n log n.
namespace hardwire::detail {

/// Rows as points whose distance owes nothing to units or heavy tails: a number becomes its rank,
/// from 0 to 1, and a missing one 0.5. Two categories are as far apart as the ends of a column.
class rank_space {
 public:
  explicit rank_space(dataset const& data) : columns_(data.columns), points_(data.values) {
    std::size_t const stride = data.rows() / 1024 + 1;
    std::vector<float> sample;
    for (std::size_t column = 0; column < columns_; ++column) {
      bool const is_text = data.categories.contains(column);
      sample.clear();
      for (std::size_t i = column; i < points_.size(); i += stride * columns_)
        if (!std::isnan(points_[i])) sample.push_back(points_[i]);
      std::ranges::sort(sample);
      for (std::size_t i = column; i < points_.size(); i += columns_) {
        float& x = points_[i];
        if (std::isnan(x))
          x = is_text ? -1.0F : 0.5F;
        else if (!is_text)
          x = middle_rank(sample, x);
      }
    }
  }

  std::size_t columns() const { return columns_; }
  float const* point(std::uint32_t row) const { return &points_[row * columns_]; }
  static float squared_gap(float a, float b) { return std::min((a - b) * (a - b), 1.0F); }

  float distance(std::uint32_t a, std::uint32_t b) const {
    float sum = 0;
    for (std::size_t c = 0; c < columns_; ++c) sum += squared_gap(point(a)[c], point(b)[c]);
    return sum;
  }

 private:
  static float middle_rank(std::vector<float> const& sorted, float value) {
    auto const [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    return static_cast<float>((first - sorted.begin()) + (last - sorted.begin())) /
           static_cast<float>(2 * sorted.size() + 1);
  }

  std::size_t columns_;
  std::vector<float> points_;
};

/// The nearest rows found so far, the nearest first.
struct neighbourhood {
  static constexpr std::size_t capacity = 5;
  std::array<std::pair<float, std::uint32_t>, capacity> nearest{};
  std::size_t size = 0;

  void offer(float distance, std::uint32_t row) {
    if (size == capacity && distance >= nearest.back().first) return;
    for (std::size_t i = 0; i < size; ++i)
      if (nearest[i].second == row) return;
    std::size_t place = size < capacity ? size++ : capacity - 1;
    for (; place > 0 && nearest[place - 1].first > distance; --place)
      nearest[place] = nearest[place - 1];
    nearest[place] = {distance, row};
  }
};

/// Halves the rows again and again, by which of two random rows is nearer, and compares all pairs
/// in each last part. That is exact up to 512 rows; beyond, four such trees find near rows.
class neighbour_search {
 public:
  /// Rows that are not `wanted` may be neighbours, but get none.
  neighbour_search(rank_space const& space, std::vector<bool> const& wanted, generator random)
      : space_(space), wanted_(wanted), random_(random), found_(wanted.size()) {}

  void search_among(row_list const& rows) {
    std::vector<sided_row> items;
    items.reserve(rows.size());
    for (std::uint32_t const row : rows) items.emplace_back(0, row);
    for (int tree = rows.size() > leaf_rows ? 4 : 1; tree > 0; --tree) {
      std::vector<std::span<sided_row>> parts{items};
      while (!parts.empty()) {
        auto const part = parts.back();
        parts.pop_back();
        if (part.size() <= leaf_rows) {
          compare_all(part);
          continue;
        }
        order_by_side(part);
        parts.push_back(part.first(part.size() / 2));
        parts.push_back(part.subspan(part.size() / 2));
      }
    }
  }

  neighbourhood const& of(std::uint32_t row) const { return found_[row]; }

 private:
  using sided_row = std::pair<float, std::uint32_t>;
  static constexpr std::size_t leaf_rows = 512;
  static constexpr std::size_t lanes = 32;

  void order_by_side(std::span<sided_row> part) {
    auto const pick = [&] { return part[random_.next() % part.size()].second; };
    std::uint32_t const left = pick();
    std::uint32_t const right = pick();
    for (auto& [side, row] : part) side = space_.distance(row, left) - space_.distance(row, right);
    std::ranges::sort(part);
  }

  /// Candidates lie along the lanes, so that the compiler can vectorise without reordering sums.
  void compare_all(std::span<sided_row const> part) {
    std::size_t const columns = space_.columns();
    block_.resize(columns * lanes);
    for (std::size_t first = 0; first < part.size(); first += lanes) {
      std::size_t const count = std::min(lanes, part.size() - first);
      for (std::size_t j = 0; j < count; ++j)
        for (std::size_t c = 0; c < columns; ++c)
          block_[c * lanes + j] = space_.point(part[first + j].second)[c];
      for (sided_row const& item : part) {
        std::uint32_t const row = item.second;
        if (!wanted_[row]) continue;
        std::array<float, lanes> sums{};
        float const* const point = space_.point(row);
        for (std::size_t c = 0; c < columns; ++c)
          for (std::size_t j = 0; j < lanes; ++j)
            sums[j] += rank_space::squared_gap(point[c], block_[c * lanes + j]);
        for (std::size_t j = 0; j < count; ++j)
          if (part[first + j].second != row) found_[row].offer(sums[j], part[first + j].second);
      }
    }
  }

  rank_space const& space_;
  std::vector<bool> const& wanted_;
  generator random_;
  std::vector<neighbourhood> found_;
  std::vector<float> block_;
};

}  // namespace hardwire::detail
