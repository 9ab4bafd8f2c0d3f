#include "schedule/binding.hpp"

namespace gradex {

Binding bind(std::size_t count, int blocks, bool fixed_blocks, int widest,
             std::size_t segment_elements) {
  Binding binding{count, static_cast<std::size_t>(blocks), 1, fixed_blocks};
  if (segment_elements > 0) {
    const std::size_t longest = binding.most_elements(fixed_blocks ? 1 : widest);
    binding.segments = std::max<std::size_t>(1, ceil_div(longest, segment_elements));
  }
  return binding;
}

}  // namespace gradex
