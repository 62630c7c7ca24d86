#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/data/categories.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/select.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/io/read_dataset.hpp>
#include <hardwire/model/preparation.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// A model remembers how its file was split, so that its test rows can be found again.
namespace hardwire::io {

namespace detail {

/// The same for the same rows in any order.
inline std::string digest_of(dataset const& data) {
  std::uint64_t sum = 0;
  std::vector<std::uint64_t> const hashes = row_hashes(data);
  for (std::size_t row = 0; row < data.rows(); ++row)
    sum += generator{hashes[row]}.fork(data.labels.empty() ? 0 : data.labels[row]).next();
  return fmt::format("{:016x}", sum);
}

inline constexpr std::size_t sampled_rows = 512;

/// Sorted, of the features alone.
inline std::vector<std::uint64_t> distinct_hashes(dataset const& data) {
  std::vector<std::size_t> features(data.columns);
  std::iota(features.begin(), features.end(), std::size_t{0});
  std::vector<std::uint64_t> hashes = row_hashes(data, features);
  std::ranges::sort(hashes);
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  return hashes;
}

inline error corrupt_split(nlohmann::json::exception const& cause) {
  return error(fmt::format("the model's record of its split is corrupt: {}", cause.what()));
}

inline nlohmann::json split_of(saved_model const& model) {
  auto const training = nlohmann::json::parse(model.training, nullptr, /*allow_exceptions=*/false);
  return training.contains("split") ? training["split"] : nlohmann::json();
}

}  // namespace detail

/// `train` is what `read_prepared` gave for `how`, and `has_test_file` says whether it was given a
/// test file, which then stood for any share.
inline nlohmann::json split_record(preparation const& how, dataset const& train,
                                   bool has_test_file = false) {
  // The least hashes are a fair sample, and the same rows are the least of any other file too.
  std::vector<std::uint64_t> sample = detail::distinct_hashes(train);
  sample.resize(std::min(sample.size(), detail::sampled_rows));
  return {{"label", how.label},
          {"features", how.features},
          {"drop", how.drop},
          {"keep", how.keep},
          {"weights", how.weights},
          {"text", name_of(how.text)},
          {"cull", how.cull},
          {"deduplicate", how.deduplicate},
          {"test_share", has_test_file ? 0 : how.test_share},
          {"test_ratio", has_test_file ? std::string_view() : how.test_ratio},
          {"split_seed", how.split_seed},
          {"training_digest", detail::digest_of(train)},
          {"training_sample", sample}};
}

/// Adds `split_record` to the model's `training`, as `split`.
inline void record_split(saved_model& model, preparation const& how, dataset const& train,
                         bool has_test_file = false) {
  auto training = nlohmann::json::parse(model.training);
  training["split"] = split_record(how, train, has_test_file);
  model.training = training.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Tells whether rows, in the model's columns, hold two thirds of its distinct training rows, or
/// two thirds of their own are such. Fewer can be chance repeats: an honest split of UNSW-NB15
/// shares two fifths. It keeps at most twice as many hashes as the model's sample has.
class training_row_watch {
 public:
  explicit training_row_watch(saved_model const& model) {
    nlohmann::json const split = detail::split_of(model);
    try {
      if (split.contains("training_sample")) split["training_sample"].get_to(sample_);
    } catch (nlohmann::json::exception const& e) {
      throw detail::corrupt_split(e);
    }
    std::ranges::sort(sample_);
  }

  void add(dataset const& rows) {
    if (sample_.empty()) return;
    std::vector<std::size_t> features(rows.columns);
    std::iota(features.begin(), features.end(), std::size_t{0});
    for (std::uint64_t const hash : row_hashes(rows, features)) {
      if (sample_.size() >= detail::sampled_rows && hash > sample_.back()) continue;
      if (std::ranges::binary_search(sample_, hash))
        shared_.insert(hash);
      else if (others_.size() < sample_.size())
        others_.insert(hash);
    }
  }

  /// Nothing where the model has no record.
  std::optional<bool> verdict() const {
    if (sample_.empty()) return std::nullopt;
    std::size_t const shared = shared_.size();
    // A share of a handful of sampled rows says nothing.
    return shared >= std::min<std::size_t>(20, sample_.size()) &&
           3 * shared >= 2 * std::min(sample_.size(), shared + others_.size());
  }

 private:
  std::vector<std::uint64_t> sample_;
  std::set<std::uint64_t> shared_;
  std::set<std::uint64_t> others_;
};

inline std::optional<bool> includes_training_rows(saved_model const& model, dataset const& rows) {
  training_row_watch watch(model);
  watch.add(rows);
  return watch.verdict();
}

/// A model's training and test rows, if `path` holds the data that it was trained on. Nothing
/// for other data, or where the model has no record.
inline std::optional<training_data> recorded_split(saved_model const& model,
                                                   std::filesystem::path const& path) {
  nlohmann::json const split = detail::split_of(model);
  if (split.is_null()) return std::nullopt;
  try {
    auto const text = [&](char const* key) -> std::string_view {
      return split.at(key).get_ref<std::string const&>();
    };
    training_data data =
        read_prepared(path,
                      {.label = text("label"),
                       .features = split.contains("features") ? text("features") : "",
                       .drop = text("drop"),
                       .keep = text("keep"),
                       .weights = text("weights"),
                       .text = text("text") == "drop" ? text_columns::drop : text_columns::encode,
                       .cull = split.at("cull"),
                       .deduplicate = split.at("deduplicate"),
                       .test_share = split.at("test_share"),
                       .test_ratio = text("test_ratio"),
                       .split_seed = split.at("split_seed")},
                      model.decoder.layers.empty()   ? task::classify
                      : model.decoder.rebuilds_input ? task::autoencode
                                                     : task::regress);
    if (detail::digest_of(data.train) != text("training_digest")) return std::nullopt;
    return data;
  } catch (nlohmann::json::exception const& e) {
    throw detail::corrupt_split(e);
  } catch (error const&) {
    return std::nullopt;  // The training file was prepared without one.
  }
}

/// The test rows that the trainer scored, with the model's numbers for their categories.
inline std::optional<dataset> held_out_rows(saved_model const& model, training_data const& split) {
  if (!split.test) return std::nullopt;
  return with_categories(select_rows(*split.test, unseen_rows(*split.test, split.train)),
                         model.categories);
}

/// Whether two models that both recognise a file held the same rows of it out.
inline bool split_alike(saved_model const& a, saved_model const& b) {
  nlohmann::json first = detail::split_of(a);
  nlohmann::json second = detail::split_of(b);
  for (char const* key : {"test_share", "test_ratio", "split_seed", "deduplicate", "keep"})
    if (first[key] != second[key]) return false;
  return true;
}

}  // namespace hardwire::io
