#pragma once

#include <fmt/format.h>

#include <numeric>

#include "core/random.hpp"

namespace gradex::test {

/// A file for `gradex dispatch`: uneven islands, slices of any width, every collective, and tasks
/// that take the same components in different orders.
inline std::string random_graph(std::uint64_t seed, int ranks) {
  Random random{seed};
  const auto from_one_to = [&](int most) { return 1 + static_cast<int>(random.below(most)); };
  std::string text;
  std::vector<int> islands;
  for (int left = ranks; left > 0; left -= islands.back()) {
    islands.push_back(from_one_to(left));
    text +=
        fmt::format("[[island]]\nname = 'i{}'\nranks = {}\n", islands.size() - 1, islands.back());
  }
  std::vector<int> components(from_one_to(6));
  std::iota(components.begin(), components.end(), 0);
  for (const int component : components) {
    const std::size_t island = random.below(islands.size());
    text += fmt::format("[[component]]\nname = 'c{}'\nshards = {}\n", component,
                        from_one_to(islands[island]));
    text += fmt::format("compute = '{}us'\n", from_one_to(200));
    text += fmt::format("output = {}\n", std::array{0, 13, 4096, 100'000}[random.below(4)]);
    text += fmt::format("collective = '{}'\n",
                        std::array{"none", "allreduce", "reduce-scatter", "allgather", "broadcast",
                                   "alltoall"}[random.below(6)]);
    if (random.below(3) == 0) text += fmt::format("island = 'i{}'\n", island);
  }
  for (int task = from_one_to(4); task > 0; --task) {
    random.shuffle(components);
    text += fmt::format("[[task]]\nname = 't{}'\nshare = {}\n", task, from_one_to(4));
    text += fmt::format("runs = {}\ngraph = ['c{}'", from_one_to(6), components.front());
    for (std::size_t to = 1; to < components.size(); ++to) {
      for (std::size_t from = 0; from < to; ++from) {
        if (random.below(2) == 0)
          text += fmt::format(", 'c{} -> c{}'", components[from], components[to]);
      }
    }
    text += "]\n";
  }
  return text;
}

}  // namespace gradex::test
