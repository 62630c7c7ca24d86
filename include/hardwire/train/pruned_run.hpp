#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/members.hpp>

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
  epoch_loop loop(student, rows.rows(), job.rows.validation, job.how, job.random.fork(2),
                  sampler_of(rows));
  std::uint64_t const steps = (rows.rows() + job.how.batch - 1) / job.how.batch;
  if (job.how.pruned > 0)
    loop.choose_from(static_cast<std::uint32_t>(
        last_pruning(job.how, steps * epochs_for(job.how, rows.rows())) / steps + 1));
  if (!job.resume_from.empty()) loop.resume(job.resume_from);
  return loop.run(job.tell);
}

}  // namespace hardwire::train::detail
