// On an intact grid, the distance between two vertices is the sum of their distances along each
// dimension, so one small table per dimension is enough. With failures, only the vertices that have
// lost all their shortest routes to the destination are searched again, with Dijkstra's algorithm.
#include <algorithm>
#include <queue>
#include <unordered_map>
#include <utility>

#include "topology/fabric/distances.hpp"

namespace gradex::topology {
namespace {

/// Distances within the lines of one dimension, which are all wired alike. A vertex's place in its
/// line is its coordinate; the line's switches take the places after those.
class LineDistances {
 public:
  /// `places` has a row for each vertex and a column for each dimension; this fills in the switches
  /// of `dimension`.
  LineDistances(const Fabric& fabric, const PortTable& ports, int dimension,
                std::vector<int>& places)
      : extent_{fabric.grid()[dimension]} {
    if (fabric.vertices() == fabric.endpoints()) return;
    const std::size_t columns = fabric.grid().size();
    const auto along = [&](const FabricPort& port) {
      return fabric.cable_of(port.link).dimension == dimension;
    };
    const auto place = [&](int vertex) -> int& { return places[vertex * columns + dimension]; };
    std::vector<bool> seen(fabric.vertices());
    std::vector<int> line;
    for (const int start : line_starts(fabric.grid(), dimension)) {
      line = {start};
      seen[start] = true;
      int next_place = extent_;
      for (std::size_t next = 0; next < line.size(); ++next) {
        for (const auto& port : ports[line[next]]) {
          if (!along(port) || seen[port.peer]) continue;
          seen[port.peer] = true;
          line.push_back(port.peer);
          if (fabric.is_endpoint(port.peer)) continue;
          std::copy_n(&places[start * columns], columns, &places[port.peer * columns]);
          place(port.peer) = next_place++;
        }
      }
    }
    std::vector<std::vector<int>> neighbours(line.size());
    for (const int vertex : line) {
      for (const auto& port : ports[vertex]) {
        if (along(port)) neighbours[place(vertex)].push_back(place(port.peer));
      }
    }
    for (int target = 0; target < extent_; ++target) table_.push_back(search(neighbours, target));
  }

  int between(int place, int coordinate) const {
    if (!table_.empty()) return table_[coordinate][place];
    const int apart = std::abs(place - coordinate);
    return std::min(apart, extent_ - apart);
  }

  int diameter() const {
    int longest = table_.empty() ? extent_ / 2 : 0;
    for (const auto& row : table_) {
      longest = std::max(longest, *std::max_element(row.begin(), row.begin() + extent_));
    }
    return longest;
  }

 private:
  static std::vector<int> search(const std::vector<std::vector<int>>& neighbours, int target) {
    std::vector<int> row(neighbours.size(), -1);
    row[target] = 0;
    std::vector<int> queue{target};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const int place : neighbours[queue[next]]) {
        if (row[place] >= 0) continue;
        row[place] = row[queue[next]] + 1;
        queue.push_back(place);
      }
    }
    return row;
  }

  int extent_;
  std::vector<std::vector<int>> table_;  ///< Empty for plain rings, which may be very long.
};

class GridDistances final : public Distances {
 public:
  explicit GridDistances(const Fabric& fabric)
      : fabric_{fabric}, places_(fabric.vertices() * fabric.grid().size()) {
    const int dimensions = dimensions_of(fabric.grid());
    for (int i = 0; i < fabric.endpoints() * dimensions; ++i) {
      places_[i] = coordinate_along(fabric.grid(), i % dimensions, i / dimensions);
    }
    const PortTable ports{fabric.vertices(), fabric.cables(), PortTable::Cables::all};
    for (int i = 0; i < dimensions; ++i) lines_.emplace_back(fabric, ports, i, places_);
    std::copy_if(fabric.cables().begin(), fabric.cables().end(), std::back_inserter(failed_),
                 [](const Cable& cable) { return cable.failed; });
  }

  void set_destination(int destination) override {
    destination_ = destination;
    if (failed_.empty()) return;
    if (!cache_.contains(destination)) {
      if (cached_entries_ > max_cached_entries) {
        cache_.clear();
        cached_entries_ = 0;
      }
      cached_entries_ += (cache_[destination] = find_detours()).size();
    }
    detours_ = &cache_[destination];
  }

  int from(int vertex) const override {
    if (detours_) {
      const auto found = std::lower_bound(detours_->begin(), detours_->end(), std::pair{vertex, 0});
      if (found != detours_->end() && found->first == vertex) return found->second;
    }
    return intact(vertex);
  }

  int intact_diameter() const {
    int sum = 0;
    for (const auto& line : lines_) sum += line.diameter();
    return sum;
  }

 private:
  /// The vertices whose distance has grown through failures, sorted, with their distances.
  using Detours = std::vector<std::pair<int, int>>;
  using NearestFirst =
      std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>>;
  static constexpr std::size_t max_cached_entries = 8 * MiB;

  int intact(int vertex) const {
    const std::size_t columns = lines_.size();
    int sum = 0;
    for (std::size_t i = 0; i < columns; ++i) {
      sum += lines_[i].between(places_[vertex * columns + i], places_[destination_ * columns + i]);
    }
    return sum;
  }

  /// The vertices that have lost all their shortest routes, each set to `unreachable`.
  std::unordered_map<int, int> find_displaced() const {
    std::unordered_map<int, int> displaced;
    NearestFirst suspects;
    for (const Cable& cable : failed_) {
      suspects.push(
          std::max(std::pair{intact(cable.a), cable.a}, std::pair{intact(cable.b), cable.b}));
    }
    for (int previous = -1; !suspects.empty();) {
      const int distance = suspects.top().first;
      const int vertex = suspects.top().second;
      suspects.pop();
      const auto still_leads = [&](const FabricPort& port) {
        return intact(port.peer) < distance && !displaced.contains(port.peer);
      };
      const auto ports = fabric_.ports(vertex);
      if (std::exchange(previous, vertex) == vertex) continue;
      if (std::any_of(ports.begin(), ports.end(), still_leads)) continue;
      displaced[vertex] = unreachable;
      for (const auto& port : ports) {
        if (intact(port.peer) > distance) suspects.emplace(distance + 1, port.peer);
      }
    }
    return displaced;
  }

  /// Dijkstra's algorithm over the displaced vertices alone, entered from their settled neighbours.
  Detours find_detours() const {
    auto displaced = find_displaced();
    NearestFirst offers;
    for (const auto& entry : displaced) {
      int least = unreachable;
      for (const auto& port : fabric_.ports(entry.first)) {
        if (!displaced.contains(port.peer)) least = std::min(least, intact(port.peer) + 1);
      }
      if (least < unreachable) offers.emplace(least, entry.first);
    }
    while (!offers.empty()) {
      const auto [distance, vertex] = offers.top();
      offers.pop();
      if (displaced[vertex] <= distance) continue;
      displaced[vertex] = distance;
      for (const auto& port : fabric_.ports(vertex)) {
        if (displaced.contains(port.peer)) offers.emplace(distance + 1, port.peer);
      }
    }
    Detours detours(displaced.begin(), displaced.end());
    std::sort(detours.begin(), detours.end());
    return detours;
  }

  const Fabric& fabric_;
  std::vector<int> places_;
  std::vector<LineDistances> lines_;
  std::vector<Cable> failed_;
  std::unordered_map<int, Detours> cache_;
  std::size_t cached_entries_ = 0;
  const Detours* detours_ = nullptr;
  int destination_ = 0;
};

}  // namespace

std::unique_ptr<Distances> grid_distances(const Fabric& fabric) {
  return std::make_unique<GridDistances>(fabric);
}

int intact_grid_diameter(const Fabric& fabric) { return GridDistances{fabric}.intact_diameter(); }

}  // namespace gradex::topology
