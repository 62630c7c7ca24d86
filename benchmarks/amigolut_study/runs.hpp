#pragma once

#include "subjects.hpp"

#include "eda/yosys.hpp"

#include <hardwire/analysis/diversity.hpp>
#include <hardwire/circuit/luts/estimate.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/io/read_dataset.hpp>
#include <hardwire/train/assess.hpp>
#include <hardwire/train/emd.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <regex>
#include <span>
#include <string>
#include <utility>

// Training one configuration, and keeping what came of it.
namespace study {

using nlohmann::json;

/// A data set with the members and the recipe that are tried on it.
struct experiment {
  std::string name;  ///< In the names of files.
  std::string title;
  std::string scoring;  ///< A sentence on the rows that are scored.
  std::span<subject const> subjects;
  hw::recipe recipe;
  hw::io::training_data data;
  bool counts_luts = false;              ///< With Yosys. Otherwise LUTs are only estimated.
  std::optional<hw::earth_mover> mover;  ///< Scores autoencoders.

  bool classifies() const { return !mover; }
};

inline std::uint64_t hash_of(hw::io::training_data const& data) {
  hw::generator hash{1};
  auto const add = [&](hw::dataset const& part) {
    hash = hash.fork(hw::row_hash(part.values));
    for (std::uint32_t const label : part.labels) hash = hash.fork(label);
  };
  add(data.train);
  if (data.test) add(*data.test);
  return hash.next();
}

inline hw::dataset copy_rows(hw::dataset const& data, hw::row_list const& rows) {
  hw::dataset part{.columns = data.columns, .class_names = data.class_names};
  for (std::uint32_t const row : rows) {
    part.values.insert(part.values.end(), data.row(row).begin(), data.row(row).end());
    if (!data.labels.empty()) part.labels.push_back(data.labels[row]);
  }
  return part;
}

/// Votes on every row, each by an ensemble that was trained on the other four folds.
inline hw::analysis::member_votes out_of_fold_votes(hw::topology const& t, hw::dataset const& data,
                                                    hw::train::fit_params params) {
  std::size_t const members = t.ensemble.members;
  hw::analysis::member_votes all{members, std::vector<std::uint32_t>(data.rows() * members)};
  hw::folds const parts(data, hw::all_rows(data), 5, hw::generator{params.seed});
  for (std::uint32_t fold = 0; fold < 5; ++fold, ++params.seed) {
    hw::row_split const split = parts.hold_out(fold);
    auto const fitted = hw::train::fit(t, copy_rows(data, split.kept), params);
    auto const votes = hw::analysis::votes_of(fitted.model, data, split.held_out);
    for (std::size_t r = 0; r < votes.rows(); ++r)
      std::ranges::copy(votes.row(r), &all.chosen[split.held_out[r] * members]);
  }
  return all;
}

/// By a core's estimated LUTs. Yosys takes minutes on larger ones.
inline constexpr std::uint64_t largest_synthesised = 2000;

struct run_params {
  std::filesystem::path folder;
  std::uint32_t threads = 0;
  std::regex wanted;  ///< Finds the steps that may be taken, such as "training jets_...".
};

/// Each finished run is a model file and a JSON record, so a stopped study resumes.
class run_store {
 public:
  run_store(experiment const& on, run_params params)
      : on_(on), params_(std::move(params)), data_hash_(hash_of(on.data)) {}

  /// The run's record, or null where it is not kept and may not be made.
  json record(configuration const& c) const {
    json const identity = {hw::fingerprint(c.topology()), data_hash_};
    if (std::filesystem::exists(file(c, ".json"))) {
      json kept = json::parse(hw::eda::read_text(file(c, ".json")), nullptr, false);
      if (kept.is_object() && kept["identity"] == identity && kept.contains("estimated_luts"))
        return kept;
    }
    if (!begin("training", c)) return {};
    json made = train(c);
    made["identity"] = identity;
    hw::write_file(file(c, ".json"), made.dump());
    return made;
  }

  /// The same, with `luts` as Yosys counts them where the core is small enough.
  json synthesised(configuration const& c) const {
    json kept = record(c);
    if (kept.is_null() || kept.contains("luts") || kept["estimated_luts"] > largest_synthesised ||
        !begin("synthesising", c))
      return kept;
    hw::saved_model const model = hw::io::load(file(c, ".npz"));
    auto const counted = hw::eda::synthesise(model.core.view());
    kept.update({{"luts", counted.luts}, {"tool", counted.tool}});
    hw::write_file(file(c, ".json"), kept.dump());
    return kept;
  }

 private:
  std::filesystem::path file(configuration const& c, std::string_view ending) const {
    return params_.folder / fmt::format("{}_{}_{}_{}_{}_members_{}_epochs{}", on_.name,
                                        c.member->name, name_of(c.method), name_of(c.scheme),
                                        c.members, on_.recipe.epochs, ending);
  }

  bool begin(std::string_view work, configuration const& c) const {
    std::string const step = fmt::format("{} {}", work, file(c, "").filename().string());
    if (!std::regex_search(step, params_.wanted)) return false;
    fmt::print(stderr, "{}\n", step);
    return true;
  }

  json train(configuration const& c) const {
    hw::topology const t = c.topology();
    hw::train::fit_params how{.recipe = on_.recipe, .threads = params_.threads};
    if (on_.mover) how = hw::train::with_emd(t, how, *on_.mover);
    auto const& [rows, test, report] = on_.data;
    auto const run =
        test ? hw::train::assess(t, rows, *test, how) : hw::train::assess(t, rows, how);
    hw::saved_model const& model = run.fit.model;
    hw::io::save(model, file(c, ".npz"));
    json made = hw::train::summary(run);
    made["estimated_luts"] = hw::luts::estimate_of(model.core.view()).luts;
    made["latency"] = hw::latency_of(model.core.view());
    if (on_.classifies() && c.member == on_.subjects.data() && c.members == c.member->most_members)
      made["votes"] =
          (test ? hw::analysis::votes_of(model, *test) : out_of_fold_votes(t, rows, how)).chosen;
    return made;
  }

  experiment const& on_;
  run_params params_;
  std::uint64_t data_hash_;
};

}  // namespace study
