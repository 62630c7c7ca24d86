#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/adasyn.hpp>
#include <hardwire/data/balance.hpp>
#include <hardwire/data/categories.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/select.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/model/preparation.hpp>
#include <hardwire/model/saved_model.hpp>
#include <hardwire/train/team.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// The preparation that depends on which rows a fit trains on, and so is done inside each fit.
namespace hardwire::train::detail {

/// Some rows of a data set.
struct subset {
  dataset const& data;
  row_list rows;
};

/// What `encode_rows` gives.
inline coded_rows encode_on_threads(encoder const& e, dataset const& data,
                                    std::span<std::uint32_t const> rows) {
  team threads;
  if (threads.size() == 1) return encode_rows(e, data, rows);
  coded_rows all{.inputs = e.inputs.size()};
  all.codes.resize(rows.size() * all.inputs);
  all.labels.resize(rows.size());
  all.weights.resize(data.weights.empty() ? 0 : rows.size());
  std::size_t const block = 32'768 / (all.inputs + 1) + 1;
  threads.each((rows.size() + block - 1) / block, [&](std::size_t index) {
    std::size_t const first = index * block;
    coded_rows const part =
        encode_rows(e, data, rows.subspan(first, std::min(block, rows.size() - first)));
    std::ranges::copy(part.codes, all.codes.data() + first * all.inputs);
    std::ranges::copy(part.labels, &all.labels[first]);
    if (!all.weights.empty()) std::ranges::copy(part.weights, &all.weights[first]);
  });
  return all;
}

/// Rows that have other numbers for their categories are first brought to the model's.
inline coded_rows encode_subset(saved_model const& model, subset const& part) {
  encoder const e = model.encoder.view();
  if (part.data.categories == model.categories) return encode_on_threads(e, part.data, part.rows);
  dataset const own = with_categories(select_rows(part.data, part.rows), model.categories);
  return encode_on_threads(e, own, all_rows(own));
}

/// One fit's rows, apart. Whatever is repeated, made up or learnt here comes from `split().kept`
/// alone. The data is copied only where it must change, and must outlive this.
class fit_rows_apart {
 public:
  fit_rows_apart(subset const& given, float validation_share, balance method, generator random)
      : given_(given.data), method_(method), random_(random.fork(7)) {
    row_list counted = given.rows;
    if (!given_.weights.empty())
      std::erase_if(counted, [&](std::uint32_t row) { return given_.weights[row] == 0; });
    split_ = split_rows(given_, std::move(counted), validation_share, random.fork(0));
    if (!given_.categories.empty())
      renumbered_ = with_categories(given_, order_categories(given_, split_.kept));
    if (method == balance::adasyn) synthetic_ = adasyn(data(), split_.kept, random_);
  }

  row_split const& split() const { return split_; }
  category_map const& categories() const { return data().categories; }
  subset validation() const { return {data(), split_.held_out}; }

  subset training() const {
    if (synthetic_) return {*synthetic_, all_rows(*synthetic_)};
    if (method_ == balance::undersample) return {data(), undersample(data(), split_.kept, random_)};
    return for_encoder();
  }

  /// Real rows alone, so that no threshold falls between the two values of a flag and a third that
  /// was made up; but balanced, so that a rare class has its say.
  subset for_encoder() const {
    return {data(),
            method_ == balance::none ? split_.kept : oversample(data(), split_.kept, random_)};
  }

  /// Makes the classes of the coded validation rows count alike, if the training rows' do. An epoch
  /// would otherwise be chosen for favouring the largest class.
  void weigh_classes(coded_rows& validation) const {
    if (method_ == balance::none) return;
    auto const classes = rows_by_class(given_, split_.held_out);
    auto const largest = static_cast<double>(largest_size(classes));
    validation.weights.resize(validation.rows(), 1);
    for (std::size_t r = 0; r < validation.rows(); ++r)
      validation.weights[r] *= largest / static_cast<double>(classes[validation.labels[r]].size());
  }

 private:
  dataset const& data() const { return renumbered_ ? *renumbered_ : given_; }

  dataset const& given_;
  balance method_;
  generator random_;
  row_split split_;
  std::optional<dataset> renumbered_;
  std::optional<dataset> synthetic_;
};

}  // namespace hardwire::train::detail
