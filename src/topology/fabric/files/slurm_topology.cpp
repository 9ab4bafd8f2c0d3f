#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include "topology/fabric/files/readers.hpp"
#include "topology/fabric/files/slurm_entries.hpp"

namespace gradex::topology {
namespace {

constexpr std::size_t max_levels = 32;

/// Adds a switch over each run of blocks that a larger block size spans, and one over them all.
void join_blocks(SlurmEntries& parsed) {
  auto& entries = parsed.entries;
  std::size_t first = 0;
  for (std::size_t level = 1; entries.size() - first > 1; ++level) {
    const std::size_t end = entries.size();
    const auto& sizes = parsed.block_sizes;
    const std::size_t run = level < sizes.size() ? sizes[level] / sizes[level - 1] : end;
    for (std::size_t i = first; i < end; ++i) {
      if ((i - first) % run == 0) {
        entries.push_back({entries[i].place, fmt::format("level{}.{}", level, (i - first) / run)});
      }
      entries.back().switches.push_back(entries[i].name);
    }
    first = end;
  }
}

/// The parent-child relation of the entries, checked to form one hierarchy.
class Hierarchy {
 public:
  explicit Hierarchy(const std::vector<SlurmEntry>& entries)
      : entries_{entries}, children_(entries.size()), height_(entries.size(), -1) {
    std::unordered_map<std::string, int> index_of;
    for (int i = 0; i < count(); ++i) {
      const auto [known, is_new] = index_of.emplace(entries[i].name, i);
      if (is_new) continue;
      fail("{}: {} is already defined at {}; rename or merge them", place(i), entries[i].name,
           place(known->second));
    }
    for (int i = 0; i < count(); ++i) {
      for (const auto& name : entries[i].switches) {
        if (!index_of.contains(name)) {
          fail("{}: switch {} is never defined; define it, or correct the name", place(i), name);
        }
        children_[i].insert(index_of[name]);
      }
    }
  }

  const std::set<int>& children(int entry) const { return children_[entry]; }

  /// Some tools list all of an upper switch's neighbours, including its parents. A file is read
  /// that way if every link between upper switches is listed from both ends, and there are at least
  /// two such links. A single one may be a mistake.
  bool merge_neighbour_lists() {
    std::vector<std::pair<int, int>> mutual;
    for (int i = 0; i < count(); ++i) {
      for (const int child : children_[i]) {
        if (children_[child].empty()) continue;
        if (!children_[child].contains(i)) return false;
        if (i < child) mutual.emplace_back(i, child);
      }
    }
    if (mutual.size() < 2) return false;
    for (const auto& [one, other] : mutual) children_[one].erase(other);
    return true;
  }

  void check_acyclic() {
    std::vector<int> path;
    for (int i = 0; i < count(); ++i) height_of(i, path);
  }

  /// The switches that need a common parent for all nodes to reach each other; none if they do.
  std::set<int> unjoined_roots() const {
    // Union-find over the switches. Sharing a node does not join two: nodes do not forward.
    std::vector<int> leader(count());
    std::iota(leader.begin(), leader.end(), 0);
    const auto find = [&](int i) {
      while (leader[i] != i) i = leader[i] = leader[leader[i]];
      return i;
    };
    for (int i = 0; i < count(); ++i) {
      for (const int child : children_[i]) leader[find(child)] = find(i);
    }
    std::unordered_map<int, std::set<std::string_view>> nodes_under;
    std::set<std::string_view> nodes;
    for (int i = 0; i < count(); ++i) {
      nodes_under[find(i)].insert(entries_[i].nodes.begin(), entries_[i].nodes.end());
      nodes.insert(entries_[i].nodes.begin(), entries_[i].nodes.end());
    }
    for (const auto& part : nodes_under) {
      if (part.second.size() == nodes.size()) return {};
    }
    std::set<int> roots;
    for (int i = 0; i < count(); ++i) {
      if (!nodes_under[find(i)].empty()) roots.insert(i);
    }
    for (const auto& children : children_) {
      for (const int child : children) roots.erase(child);
    }
    return roots;
  }

 private:
  int count() const { return static_cast<int>(entries_.size()); }
  const std::string& place(int entry) const { return entries_[entry].place; }

  int height_of(int entry, std::vector<int>& path) {
    if (height_[entry] >= 0) return height_[entry];
    if (auto at = std::find(path.begin(), path.end(), entry); at != path.end()) {
      std::vector<std::string> names;
      for (; at != path.end(); ++at) names.push_back(entries_[*at].name);
      fail("{}: the switches form a cycle, {} > {}; list only a switch's children in Switches",
           place(path.back()), fmt::join(names, " > "), names.front());
    }
    path.push_back(entry);
    int height = 1;
    for (const int child : children_[entry]) {
      if (path.size() <= max_levels) height = std::max(height, height_of(child, path) + 1);
    }
    if (path.size() + height - 1 > max_levels) {
      fail("{}: switches nest past the limit of {} levels; check their Switches lists",
           place(entry), max_levels);
    }
    path.pop_back();
    return height_[entry] = height;
  }

  const std::vector<SlurmEntry>& entries_;
  std::vector<std::set<int>> children_;
  std::vector<int> height_;
};

/// Adds each node once, in the order of first mention, and returns each entry's endpoints.
std::vector<std::set<int>> add_nodes(Wiring& wiring, const TextFile& file,
                                     const SlurmEntries& parsed) {
  std::unordered_map<std::string, int> endpoint_of;
  std::vector<std::set<int>> members;
  for (const auto& entry : parsed.entries) {
    auto& endpoints = members.emplace_back();
    with_context(entry.place, [&] {
      for (const auto& node : entry.nodes) {
        const auto [known, is_new] = endpoint_of.emplace(node, wiring.endpoints);
        if (is_new) wiring.add_endpoint(node);
        if (endpoints.insert(known->second).second && !is_new && parsed.are_blocks) {
          fail("node {} is already in another block; keep it in one", node);
        }
      }
    });
  }
  if (wiring.endpoints == 0)
    fail("{}: no node is listed; give the leaves their nodes", file.name());
  return members;
}

/// Slurm allows empty switches, so that dynamic nodes can join them later.
void warn_of_empty_switches(Wiring& wiring, const std::vector<SlurmEntry>& entries) {
  const auto is_empty = [](const SlurmEntry& entry) {
    return entry.nodes.empty() && entry.switches.empty();
  };
  const auto first = std::find_if(entries.begin(), entries.end(), is_empty);
  if (first == entries.end()) return;
  wiring.warnings.push_back(fmt::format(
      "{}: switch {} has nothing below it; such switches ({} in all) still count as parts",
      first->place, first->name, std::count_if(first, entries.end(), is_empty)));
}

/// Sites leave the top switch out to keep jobs within a part of the cluster.
int add_assumed_top(Wiring& wiring, const TextFile& file, const std::vector<SlurmEntry>& entries,
                    const std::set<int>& roots) {
  const std::set<std::string> taken{wiring.names.begin(), wiring.names.end()};
  std::string name = "assumed_top";
  while (taken.contains(name)) name += '_';
  wiring.warnings.push_back(
      fmt::format("{}: no switch joins {} to the rest of the fabric, so a top switch, {}, is "
                  "assumed above the {} highest switches; if they are cabled otherwise, define the "
                  "switches above them",
                  file.name(), entries[*roots.begin()].name, name, roots.size()));
  return wiring.add_switch(name);
}

}  // namespace

Wiring wire_slurm_topology(const TextFile& file, SlurmEntries parsed, int uplinks) {
  if (parsed.are_blocks) join_blocks(parsed);
  Wiring wiring{.warnings = std::move(parsed.warnings)};
  Hierarchy hierarchy{parsed.entries};
  if (hierarchy.merge_neighbour_lists()) {
    wiring.warnings.push_back(fmt::format(
        "{}: the upper switches list each other; each such pair is read as one link", file.name()));
  }
  hierarchy.check_acyclic();
  const auto members = add_nodes(wiring, file, parsed);
  const std::set<int> roots = hierarchy.unjoined_roots();
  if (!parsed.are_blocks) warn_of_empty_switches(wiring, parsed.entries);

  with_context(file.name(), [&] {
    const int first = wiring.endpoints;
    for (const auto& entry : parsed.entries) {
      const int vertex = wiring.add_switch(entry.name);
      for (const int endpoint : members[vertex - first]) {
        wiring.connect(endpoint, vertex, Medium::copper);
      }
    }
    const int top = roots.empty() ? -1 : add_assumed_top(wiring, file, parsed.entries, roots);
    // Parallel cables go to the parents round-robin, as single-path routing expects.
    for (int copy = 0; copy < uplinks; ++copy) {
      for (int parent = 0; parent < std::ssize(parsed.entries); ++parent) {
        for (const int child : hierarchy.children(parent)) {
          wiring.connect(first + child, first + parent, Medium::optical);
        }
      }
      for (const int root : roots) wiring.connect(first + root, top, Medium::optical);
    }
  });
  wiring.group_by_switch(parsed.are_blocks ? "block" : "leaf");
  return wiring;
}

}  // namespace gradex::topology
