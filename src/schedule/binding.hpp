#pragma once

#include "schedule/schedule.hpp"

namespace gradex {

/// Of a lane. Each needs a tag of its own.
inline constexpr std::size_t most_segments_in_flight = 32;

/// How the blocks of a schedule fall on a buffer's elements: the one place that decides it.
struct Binding {
  std::size_t count = 0;
  std::size_t blocks = 1;
  std::size_t segments = 1;
  /// Whether a block must be one fixed run of elements, with segments cut inside it. Otherwise the
  /// buffer is cut into segments and each of those into blocks, so any transfer is one run.
  bool fixed_blocks = false;

  /// Calls `visit` with each non-empty run of elements that `range` covers in `segment`.
  template <class Visit>
  void for_each_run(BlockRange range, std::size_t segment, Visit&& visit) const {
    const ElementRange whole{0, count};
    if (fixed_blocks && segments > 1) {
      for (int block = range.first; block < range.end(); ++block) {
        const ElementRange run = whole.part(block, blocks).part(segment, segments);
        if (!run.empty()) visit(run);
      }
      return;
    }
    const ElementRange run = whole.part(segment, segments).parts(range.first, range.end(), blocks);
    if (!run.empty()) visit(run);
  }

  std::size_t most_runs(int width) const { return fixed_blocks && segments > 1 ? width : 1; }

  /// No range of `width` blocks has more elements than this in one segment.
  std::size_t most_elements(int width) const {
    return std::min(count, ceil_div(ceil_div(count, segments), blocks) * width);
  }
};

/// The fewest segments that keep each run near or below `segment_elements`; 0 means one segment.
/// `widest` is the widest transfer of any rank.
Binding bind(std::size_t count, int blocks, bool fixed_blocks, int widest,
             std::size_t segment_elements);

}  // namespace gradex
