#pragma once

#include <span>
#include <vector>

#include "core/units.hpp"
#include "workload/model.hpp"

namespace gradex {

inline constexpr std::size_t default_bucket_bytes = 25 * MiB;

struct Bucket {
  std::vector<const Tensor*> tensors;  ///< In the order in which their gradients are ready.
  std::size_t elements = 0;
  bool of_experts = false;
};

/// As PyTorch's DDP forms them, in the order in which they fill: tensors are taken backwards and
/// never split, and a bucket closes once it reaches `cap_bytes`, or 1 MiB if it is the first.
/// With `experts_apart`, experts fill buckets of their own, since other ranks sum them.
std::vector<Bucket> form_buckets(std::span<const Layer> layers, std::size_t element_bytes,
                                 std::size_t cap_bytes, bool experts_apart = false);

}  // namespace gradex
