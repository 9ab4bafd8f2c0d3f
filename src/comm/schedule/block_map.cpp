#include "comm/schedule/block_map.hpp"

namespace gradex::comm {

BlockMap map_blocks(std::size_t count, int blocks, bool fixed_blocks, int widest,
                    std::size_t segment_elements) {
  BlockMap block_map{count, static_cast<std::size_t>(blocks), 1, fixed_blocks};
  if (segment_elements > 0) {
    const std::size_t longest = block_map.max_elements(fixed_blocks ? 1 : widest);
    block_map.segments = std::max<std::size_t>(1, ceil_div(longest, segment_elements));
  }
  return block_map;
}

}  // namespace gradex::comm
