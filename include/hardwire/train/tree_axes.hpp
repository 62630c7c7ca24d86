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

/// The sum of each row's outer product with itself.
inline Eigen::MatrixXd squares_of(Eigen::MatrixXd const& values) {
  return values.transpose() * values;
}

/// Of the rows of `values`.
inline axes principal_axes(Eigen::MatrixXd const& values) {
  return axes_of_moments(squares_of(values) / static_cast<double>(values.rows()));
}

}  // namespace hardwire::train::detail
