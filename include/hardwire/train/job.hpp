#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>
#include <hardwire/train/epochs.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// What every family's trainer takes and gives.
namespace hardwire::train::detail {

struct coded_parts {
  coded_rows training;
  coded_rows validation;
  coded_rows test;  ///< Only ever passed through the finished model.
};

struct trained_network {
  owned_weights weights;
  train::curves curves;
  std::vector<float> test_scores;  ///< Of the floating-point model, row-major.
  double worth = 1;                ///< In an ensemble, before its weights are rounded.
  std::vector<float> decoder;      ///< Its parameters, unless the model classifies.
  float score_range = 0;
  std::optional<recipe> tuned{};  ///< Where the trainer settled what the recipe left open.
};

/// What every method needs for one fit.
struct training_job {
  topology const& shape;
  coded_parts const& rows;
  recipe const& how;
  generator random;
  checkpoint resume_from;
  callbacks tell;
  std::span<float const> fixed_decoder{};
};

/// Runs a student through the epochs of `how`, and chooses none before `first_choice`.
curves run_epochs(student_type auto& student, training_job const& job, recipe const& how,
                  row_sampler sample, std::uint32_t first_choice = 0) {
  return epoch_loop(student, job.rows.training.rows(), job.rows.validation, how, job.random.fork(2),
                    std::move(sample))
      .run(job.resume_from, job.tell, first_choice);
}

}  // namespace hardwire::train::detail
