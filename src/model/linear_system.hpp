#pragma once

#include <span>
#include <vector>

namespace gradex {

/// The x of `matrix` x = `right_side`. The matrix is symmetric and positive definite, and holds its
/// rows one after another.
std::vector<double> solve_positive_definite(std::span<const double> matrix,
                                            std::span<const double> right_side);

}  // namespace gradex
