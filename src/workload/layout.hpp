#pragma once

#include <array>
#include <string>

#include "core/names.hpp"

namespace gradex::workload {

/// The axes of parallelism. Earlier ones communicate more, and so are given the nearest ranks.
enum class Axis { operators, expert, data, pipeline };
inline constexpr EnumNames<Axis, 4> axis_names{"axis", {"operator", "expert", "data", "pipeline"}};

/// How a model is spread over ranks. Ranks along the expert axis each take a batch of their own.
struct Layout {
  std::array<int, 4> sizes{1, 1, 1, 1};
  bool sharded = false;  ///< Whether the data axis also divides weights and optimizer state.

  int& operator[](Axis axis) { return sizes[static_cast<std::size_t>(axis)]; }
  int operator[](Axis axis) const { return sizes[static_cast<std::size_t>(axis)]; }
  int ranks() const { return sizes[0] * sizes[1] * sizes[2] * sizes[3]; }
  int replicas() const { return (*this)[Axis::data] * (*this)[Axis::expert]; }
  bool is_plain() const { return !sharded && (*this)[Axis::data] == ranks(); }

  /// Text such as "data=2,pipeline=4", which `parse_layout` accepts.
  std::string text() const;
};

/// Parses "data", "sharded" or "data=2,pipeline=2,operator=2". An axis without a size takes the
/// remaining ranks, as does the data axis if it is not named.
Layout parse_layout(std::string_view text, int ranks);

/// Returns `usual` if the layout can use that many ranks, or else the product of its sizes. Throws
/// for a layout that is invalid on any number of ranks.
int ranks_for(std::string_view layout, int usual = 1);

}  // namespace gradex::workload
