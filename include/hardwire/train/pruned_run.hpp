#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/job.hpp>

#include <algorithm>
#include <cstdint>

namespace hardwire::train::detail {

/// The last step that begins by pruning. The rest are the recipe's fine tuning.
inline std::uint64_t last_pruning(recipe const& how, std::uint64_t steps) {
  auto const before = static_cast<double>(steps) * (1 - double{how.fine_tuning});
  return std::min(steps - 1, static_cast<std::uint64_t>(before));
}

/// Runs a learner that prunes, and chooses no epoch from before it has finished doing so.
curves run_with_pruning(student_type auto& student, training_job const& job) {
  coded_rows const& rows = job.rows.training;
  std::uint64_t const steps = (rows.rows() + job.how.batch - 1) / job.how.batch;
  std::uint64_t const last = last_pruning(job.how, steps * epochs_for(job.how, rows.rows()));
  return run_epochs(student, job, job.how, sampler_of(rows),
                    job.how.pruned > 0 ? static_cast<std::uint32_t>(last / steps + 1) : 0);
}

}  // namespace hardwire::train::detail
