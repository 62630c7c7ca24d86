#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>
#include <hardwire/train/boosting.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/job.hpp>
#include <hardwire/train/joint_run.hpp>
#include <hardwire/train/learner.hpp>
#include <hardwire/train/run_apart.hpp>

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// From coded rows to integer weights, by each ensemble method.
namespace hardwire::train::detail {

/// Trains one network, or all members that are trained together. `appraise` gives its worth.
inline trained_network train_network(training_job const& job, row_sampler const& sample,
                                     auto const& appraise) {
  learner student(job.shape, job.rows.training, job.how, job.random.fork(1), job.fixed_decoder);
  curves history = run_epochs(student, job, job.how, sample);
  auto const statistics = student.calibrate();
  return {student.fold(statistics),
          std::move(history),
          student.scores(job.rows.test, statistics),
          appraise(student, statistics),
          student.decoder_parameters(),
          student.score_range()};
}

/// Later members learn to feed the `first` one's decoder, if any, so that their codes can be added.
inline training_job member_job(training_job const& whole, joint_run& run, std::size_t member,
                               std::span<float const> first) {
  return {whole.shape,
          whole.rows,
          whole.how,
          whole.random.fork(5).fork(member),
          run.saved(member),
          run.callbacks_of(member),
          first};
}

inline std::vector<double> weights_of(coded_rows const& rows) {
  return rows.weights.empty() ? std::vector<double>(rows.rows(), 1) : rows.weights;
}

inline std::vector<trained_network> train_bagged(training_job const& job) {
  std::vector<trained_network> members(job.shape.ensemble.members);
  joint_run run(members.size(), job.resume_from, job.tell);
  std::vector<double> const row_weights = weights_of(job.rows.training);
  std::vector<float> decoder;
  auto const train_member = [&](std::size_t m) {
    training_job const own = member_job(job, run, m, decoder);
    auto const bag = draw_rows(row_weights, own.random.fork(0));
    members[m] = run_apart([&] {
      return train_network(
          own,
          [&](generator random) {
            auto order = bag;
            random.shuffle(order);
            return order;
          },
          [](learner& student, auto const& /*statistics*/) { return student.output_scale(); });
    });
  };
  std::size_t first_at_once = 0;
  if (job.shape.task != task::classify) {
    train_member(first_at_once++);
    decoder = members[0].decoder;
  }
  tbb::parallel_for(first_at_once, members.size(), train_member);
  return members;
}

/// A member that is no better than chance gets no say, and the next starts from the rows' own
/// weights.
inline std::vector<trained_network> train_boosted(training_job const& job) {
  std::vector<trained_network> members(job.shape.ensemble.members);
  joint_run run(members.size(), job.resume_from, job.tell);
  coded_rows const& rows = job.rows.training;
  std::vector<double> row_weights;
  for (std::size_t m = 0; m < members.size(); ++m) {
    if (m == 0 || members[m - 1].worth == 0) row_weights = weights_of(rows);
    members[m] = train_network(
        member_job(job, run, m, members[0].decoder),
        [&](generator random) { return draw_rows(row_weights, random); },
        [&](learner& student, auto const& statistics) {
          if (!student.classifies()) {
            auto errors = student.losses(rows, statistics);
            // Distances, as in the linear form of AdaBoost.R2. With cells the loss is one already.
            if (job.how.cells.empty())
              for (float& error : errors) error = std::sqrt(error);
            return boost_r2(row_weights, errors);
          }
          auto const chosen = decide(student.scores(rows, statistics), job.shape.outputs());
          std::vector<bool> wrong(rows.rows());
          for (std::size_t r = 0; r < wrong.size(); ++r) wrong[r] = chosen[r] != rows.labels[r];
          return boost_samme(row_weights, wrong, job.shape.outputs());
        });
  }
  return members;
}

/// Members that were trained apart, as one model. The curves are the members' means.
inline trained_network join(topology const& t, std::vector<trained_network> const& members) {
  std::vector<double> worths;
  worths.reserve(members.size());
  for (trained_network const& member : members) worths.push_back(member.worth);
  auto const weights = t.ensemble.is_weighted() ? round_member_weights(worths)
                                                : std::vector<std::int32_t>(members.size(), 1);

  trained_network whole{.weights = {fingerprint(t)},
                        .curves = members[0].curves,
                        .test_scores = std::vector<float>(members[0].test_scores.size()),
                        .decoder = members[0].decoder};
  auto const append = [](auto& to, auto const& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  for (std::size_t m = 0; m < members.size(); ++m) {
    trained_network const& member = members[m];
    append(whole.weights.wiring, member.weights.wiring);
    append(whole.weights.parameters, member.weights.parameters);
    auto const weight = static_cast<float>(weights[m]);
    whole.score_range += weight * member.score_range;
    if (t.has_votes()) {
      auto const votes = decide(member.test_scores, t.outputs());
      for (std::size_t r = 0; r < votes.size(); ++r)
        whole.test_scores[r * t.outputs() + votes[r]] += weight;
    } else {
      for (std::size_t i = 0; i < whole.test_scores.size(); ++i)
        whole.test_scores[i] += weight * member.test_scores[i];
    }
    whole.curves.add_to_mean(member.curves, m + 1);
  }
  if (t.ensemble.is_weighted()) append(whole.weights.parameters, weights);
  return whole;
}

inline trained_network train_members(training_job const& job) {
  switch (job.shape.ensemble.method) {
    case ensemble_method::bagging:
      return join(job.shape, train_bagged(job));
    case ensemble_method::adaboost:
      return join(job.shape, train_boosted(job));
    default:
      return train_network(job, sampler_of(job.rows.training), [](auto&&...) { return 1.0; });
  }
}

}  // namespace hardwire::train::detail
