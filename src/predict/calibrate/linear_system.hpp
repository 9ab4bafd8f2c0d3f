#pragma once

#include <span>
#include <vector>

namespace gradex::predict {

/// Solves `matrix` x = `right_side` for a symmetric, positive definite matrix in row-major order.
std::vector<double> solve_positive_definite(std::span<const double> matrix,
                                            std::span<const double> right_side);

}  // namespace gradex::predict
