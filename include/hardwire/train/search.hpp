#pragma once

#include <hardwire/circuit/cost.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/model/facts.hpp>
#include <hardwire/model/grid.hpp>
#include <hardwire/train/assess.hpp>
#include <hardwire/train/fit.hpp>
#include <hardwire/train/run_apart.hpp>
#include <hardwire/train/search_complement.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

// The jobs of a search over a grid. Each depends on its own type alone, so they can run anywhere
// and in any order.
namespace hardwire::train {

struct search_params {
  fit_params fit;                ///< All but the recipe, which is each type's own.
  std::uint32_t epochs = 0;      ///< In place of every recipe's, unless 0.
  float validation = 0.2F;       ///< The share of rows that rank the types, up to 0.5.
  std::uint64_t split_seed = 1;  ///< Chooses those rows, whatever the fits' seed.
  /// From `io::split_record`. Every model keeps it, so it is part of a job's identity.
  nlohmann::json split_record = nullptr;
};

struct search_job {
  std::string type;
  hardwire::topology topology;
  fit_params params;
  std::uint64_t identity = 0;  ///< Of the rows, the topology, the recipe and the seed.
};

/// How a frozen model did on some rows.
struct verdict {
  scores result;
  std::vector<std::int32_t> class_scores;  ///< Row-major; a classifier's alone.
  /// Where training balances the classes: plain accuracy would favour ignoring the rare ones.
  std::optional<double> balanced_accuracy;
};

/// A grid's jobs on one split of the data, which must outlive it.
class search {
 public:
  /// Without `test` rows, a fifth of `data` is set aside as those.
  search(std::span<candidate const> grid, dataset const& data, dataset const* test,
         search_params const& params = {})
      : data_(data), test_(test == nullptr ? data : *test), split_record_(params.split_record) {
    check_grid(grid);
    split(test != nullptr, params);
    std::uint64_t const rows = rows_identity();
    std::unordered_set<std::uint64_t> known;
    for (candidate const& c : grid) {
      search_job job{c.type, c.topology, params.fit};
      job.params.recipe = c.recipe;
      if (params.epochs != 0) job.params.recipe.epochs = params.epochs;
      job.identity = generator{rows}.fork(run_identity(c.topology, {}, job.params)).next();
      if (known.insert(job.identity).second) jobs_.push_back(std::move(job));
    }
  }

  /// In the grid's order. Types of one topology and recipe are one job.
  std::span<search_job const> jobs() const { return jobs_; }
  row_list const& training_rows() const { return training_; }
  row_list const& validation_rows() const { return validation_; }
  /// Of the test data if there is any, less those that repeat a row of the other.
  row_list const& test_rows() const { return test_rows_; }
  dataset const& data() const { return data_; }

  /// The jobs of one of `ranks` processes, largest first. They are dealt to and fro by size, since
  /// dealing in the grid's order could give one process all the large values of a list.
  std::vector<std::size_t> share_of(std::size_t rank, std::size_t ranks) const {
    std::vector<std::pair<std::uint64_t, std::size_t>> by_size;
    by_size.reserve(jobs_.size());
    for (search_job const& job : jobs_)
      by_size.emplace_back(~cost_of(job.topology).lut_bound, by_size.size());
    std::ranges::sort(by_size);
    std::vector<std::size_t> own;
    for (std::size_t i = 0; i < by_size.size(); ++i)
      if ((i / ranks % 2 == 0 ? i % ranks : ranks - 1 - i % ranks) == rank)
        own.push_back(by_size[i].second);
    return own;
  }

  /// Fits on the training rows, on the calling thread's arena. Several may run at once.
  saved_model run(search_job const& job, checkpoint resume_from = {},
                  callbacks const& tell = {}) const {
    detail::check_params(job.topology, job.params);
    check_training_data(job.topology, data_);
    fit_params params = job.params;
    params.resume_from = std::move(resume_from);
    saved_model model = detail::run_apart([&] {
      return detail::fit_rows(job.topology, {data_, training_}, {data_, {}}, params, tell).model;
    });
    if (split_record_.is_null()) return model;
    auto training = nlohmann::json::parse(model.training);
    training["split"] = split_record_;
    model.training = training.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return model;
  }

  verdict validate(search_job const& job, saved_model const& model) const {
    return judge(job, model, {data_, validation_});
  }

  /// For the winner alone, once all choices are made.
  verdict test(search_job const& job, saved_model const& model) const {
    check_rows(job.topology, test_, "test");
    return judge(job, model, {test_, test_rows_});
  }

 private:
  static void check_grid(std::span<candidate const> grid) {
    if (grid.empty()) throw error("the grid has no types");
    auto const question = [](topology const& t) { return std::pair(t.task, t.rebuilds_shares()); };
    auto const rows = [](preparation const& p) {
      return std::tie(p.label, p.features, p.drop, p.keep, p.weights, p.text, p.cull, p.deduplicate,
                      p.balance, p.test_share, p.test_ratio, p.split_seed);
    };
    candidate const& first = grid.front();
    for (candidate const& c : grid) {
      if (question(c.topology) != question(first.topology))
        throw error(fmt::format(
            "{} and {} answer different questions, so they cannot be ranked; make two grids",
            first.type, c.type));
      if (rows(c.preparation) != rows(first.preparation))
        throw error(fmt::format(
            "{} and {} prepare their data differently; give all types of a grid one preparation",
            first.type, c.type));
    }
  }

  row_list unseen_test_rows() const {
    if (test_.categories == data_.categories) return unseen_rows(test_, data_);
    return unseen_rows(with_categories(test_, data_.categories), data_);
  }

  void split(bool has_test, search_params const& params) {
    if (std::isnan(params.validation) || params.validation <= 0 || params.validation > 0.5F)
      throw error("a search's share of validation rows must be above 0 and at most 0.5");
    generator const random = generator{params.split_seed}.fork(7);
    row_split outer = has_test ? row_split{all_rows(data_), unseen_test_rows()}
                               : split_rows(data_, all_rows(data_), 0.2F, random.fork(0));
    if (has_test && outer.held_out.empty())
      throw error("every test row repeats a training row; give other test rows, or none");
    row_split inner = split_rows(data_, std::move(outer.kept), params.validation, random.fork(1));
    if (outer.held_out.empty() || inner.held_out.empty())
      throw error("there are too few distinct rows to set any aside for ranking the types");
    training_ = std::move(inner.kept);
    validation_ = std::move(inner.held_out);
    test_rows_ = std::move(outer.held_out);
  }

  /// With the names and places that a model file keeps.
  std::uint64_t rows_identity() const {
    generator hash{run_identity({}, data_, {})};
    for (std::uint32_t const row : training_) hash = hash.fork(row);
    nlohmann::json const names{data_.column_names,
                               data_.class_names,
                               data_.target_names,
                               data_.label_name,
                               data_.label_position.value_or(data_.columns),
                               data_.target_positions,
                               data_.categories,
                               data_.skipped_columns,
                               split_record_};
    for (std::uint8_t const byte : nlohmann::json::to_cbor(names)) hash = hash.fork(byte);
    return hash.next();
  }

  static verdict judge(search_job const& job, saved_model const& model,
                       detail::subset const& part) {
    coded_rows const rows = detail::encode_part(job.topology, model, part);
    if (job.topology.task != task::classify)
      return {{.errors = detail::errors_on(model, rows, job.params)}};
    // A classifier's outputs are its scores, then its decision.
    std::vector<std::int32_t> const outputs = detail::outputs_on(model, rows);
    std::size_t const width = outputs.size() / rows.rows();
    verdict found;
    std::vector<std::uint32_t> chosen;
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      auto const own = std::span(outputs).subspan(row * width, width);
      found.class_scores.insert(found.class_scores.end(), own.begin(), own.end() - 1);
      chosen.push_back(static_cast<std::uint32_t>(own.back()));
    }
    found.result.frozen = count_matches(chosen, rows.labels);
    if (job.params.balance != balance::none)
      found.balanced_accuracy = share_right(chosen, rows.labels, true);
    return found;
  }

  dataset const& data_;
  dataset const& test_;
  nlohmann::json split_record_;
  row_list training_;
  row_list validation_;
  row_list test_rows_;
  std::vector<search_job> jobs_;
};

}  // namespace hardwire::train
