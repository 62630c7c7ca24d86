#pragma once

#include <Eigen/Core>
#include <Eigen/Eigenvalues>

namespace hardwire::train::detail {

struct axes {
  Eigen::MatrixXd directions;  ///< Orthonormal columns.
  Eigen::VectorXd variances;   ///< About 0, not about the mean. The largest first.
};

/// Of the mean outer product of a vector with itself.
inline axes axes_of_moments(Eigen::MatrixXd const& moments) {
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> const solver(moments);
  return {solver.eigenvectors().rowwise().reverse(), solver.eigenvalues().reverse().cwiseMax(0)};
}

/// Of the rows of `values`.
inline axes principal_axes(Eigen::MatrixXd const& values) {
  Eigen::MatrixXd const moments = values.transpose() * values;
  return axes_of_moments(moments / static_cast<double>(values.rows()));
}

}  // namespace hardwire::train::detail
