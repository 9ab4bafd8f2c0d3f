#include "predict/calibrate/linear_system.hpp"

#include <Eigen/Cholesky>

namespace gradex::predict {

std::vector<double> solve_positive_definite(std::span<const double> matrix,
                                            std::span<const double> right_side) {
  const Eigen::Index size = std::ssize(right_side);
  if (size == 0) return {};
  const Eigen::VectorXd solution = Eigen::MatrixXd::Map(matrix.data(), size, size)
                                       .ldlt()
                                       .solve(Eigen::VectorXd::Map(right_side.data(), size));
  return {solution.data(), solution.data() + size};
}

}  // namespace gradex::predict
