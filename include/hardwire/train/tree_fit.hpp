#pragma once

#include <hardwire/model/saved_model.hpp>
#include <hardwire/train/job.hpp>
#include <hardwire/train/tree_quantise.hpp>
#include <hardwire/train/tree_store.hpp>
#include <hardwire/train/tree_sweeps.hpp>

#include <Eigen/Core>

#include <utility>
#include <vector>

namespace hardwire::train::detail {

/// From coded rows to a tree's integer weights. Its float tensors go into `model`.
inline trained_network train_tree(training_job const& job, saved_model& model) {
  coded_rows const& rows = job.rows.training;
  tree_learner student(tree_state_of(job.shape), rows, job.how);
  student.initialise(job.random.fork(1));
  curves history = run_sweeps(student, rows.rows(), job.rows.validation, job.how,
                              job.random.fork(2), job.resume_from, job.tell);
  tree_state const state = student.result();
  store_tree(model, state, job.shape.tree.shape);
  Eigen::MatrixXd const by_row = probabilities(amplitudes(state, job.rows.test)).transpose();
  std::vector<float> scores;
  scores.reserve(static_cast<std::size_t>(by_row.size()));
  for (double const share : by_row.reshaped()) scores.push_back(static_cast<float>(share));
  return {quantise_tree(job.shape, state, rows), std::move(history), std::move(scores)};
}

}  // namespace hardwire::train::detail
