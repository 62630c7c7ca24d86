#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/io/read_dataset.hpp>
#include <hardwire/model/preparation.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// A model remembers how its file was split, so that its test rows can be found again.
namespace hardwire::io {

namespace detail {

/// The same for the same rows in any order.
inline std::string digest_of(dataset const& data) {
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < data.rows(); ++row)
    sum +=
        generator{row_hash(data.row(row))}.fork(data.labels.empty() ? 0 : data.labels[row]).next();
  return fmt::format("{:016x}", sum);
}

inline nlohmann::json split_of(saved_model const& model) {
  auto const training = nlohmann::json::parse(model.training, nullptr, /*allow_exceptions=*/false);
  return training.contains("split") ? training["split"] : nlohmann::json();
}

}  // namespace detail

/// Adds `split` to the model's `training`. `train` is what `read_prepared` gave for `how`, and
/// `has_test_file` says whether it was given a test file, which then stood for any share.
inline void record_split(saved_model& model, preparation const& how, dataset const& train,
                         bool has_test_file = false) {
  auto training = nlohmann::json::parse(model.training);
  training["split"] = {{"label", how.label},
                       {"drop", how.drop},
                       {"keep", how.keep},
                       {"weights", how.weights},
                       {"text", name_of(how.text)},
                       {"cull", how.cull},
                       {"deduplicate", how.deduplicate},
                       {"test_share", has_test_file ? 0 : how.test_share},
                       {"test_ratio", has_test_file ? std::string_view() : how.test_ratio},
                       {"split_seed", how.split_seed},
                       {"training_digest", detail::digest_of(train)}};
  model.training = training.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// A classifier's training and test rows, if `path` holds the data that it was trained on. Nothing
/// for other data, or where the model has no record.
inline std::optional<training_data> recorded_split(saved_model const& model,
                                                   std::filesystem::path const& path) {
  nlohmann::json const split = detail::split_of(model);
  if (split.is_null()) return std::nullopt;
  try {
    auto const text = [&](char const* key) -> std::string_view {
      return split.at(key).get_ref<std::string const&>();
    };
    training_data data = read_prepared(
        path, {.label = text("label"),
               .drop = text("drop"),
               .keep = text("keep"),
               .weights = text("weights"),
               .text = text("text") == "drop" ? text_columns::drop : text_columns::encode,
               .cull = split.at("cull"),
               .deduplicate = split.at("deduplicate"),
               .test_share = split.at("test_share"),
               .test_ratio = text("test_ratio"),
               .split_seed = split.at("split_seed")});
    if (detail::digest_of(data.train) != text("training_digest")) return std::nullopt;
    return data;
  } catch (nlohmann::json::exception const& e) {
    throw error(fmt::format("the model's record of its split is corrupt: {}", e.what()));
  } catch (error const&) {
    return std::nullopt;  // The training file was prepared without one.
  }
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
