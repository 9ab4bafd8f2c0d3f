#include "measure/probe/rounds.hpp"

#include <algorithm>
#include <numeric>

#include "core/random.hpp"
#include "core/ranges.hpp"

namespace gradex::measure {
namespace {

std::vector<int> shuffled_numbers(int count, Random& random) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  random.shuffle(numbers);
  return numbers;
}

/// Lists all pairs in round-robin tournament order, so that they pack into the fewest rounds.
std::vector<Flow> every_pair(int ends) {
  const int circle = round_up(ends, 2) - 1;
  std::vector<Flow> pairs;
  for (int round = 0; round < circle; ++round) {
    if (circle < ends) pairs.push_back({round, circle});
    for (int step = 1; step <= circle / 2; ++step)
      pairs.push_back({wrap(round - step, circle), wrap(round + step, circle)});
  }
  return pairs;
}

}  // namespace

std::vector<Flow> choose_pairs(int ends, int all_up_to, std::uint64_t seed) {
  const int shifts = all_up_to / 2;
  if (ends <= all_up_to || 2 * shifts >= ends - 1) return every_pair(ends);
  Random random{seed};
  const std::vector<int> circle = shuffled_numbers(ends, random);
  std::vector<Flow> pairs;
  for (int shift = 1; shift <= shifts; ++shift) {
    for (int i = 0; i < ends; ++i) pairs.push_back({circle[i], circle[(i + shift) % ends]});
  }
  return pairs;
}

std::vector<std::vector<Flow>> conflict_free_rounds(const ProbeTopology& topology,
                                                    std::span<const Flow> pairs) {
  std::vector<std::vector<Flow>> rounds;
  std::vector<std::vector<bool>> taken;  // Indexed by end or resource, and then by round.
  for (const Flow pair : pairs) {
    std::vector<int> needs{pair.from, pair.to};
    for (const int resource : topology.resources(pair))
      needs.push_back(topology.ends() + 2 * resource);
    for (const int resource : topology.resources(pair.reversed()))
      needs.push_back(topology.ends() + 2 * resource + 1);
    taken.resize(
        std::max<std::size_t>(taken.size(), *std::max_element(needs.begin(), needs.end()) + 1));
    std::size_t round = 0;
    const auto is_taken = [&](int need) {
      return round < taken[need].size() && taken[need][round];
    };
    while (std::any_of(needs.begin(), needs.end(), is_taken)) ++round;
    rounds.resize(std::max(rounds.size(), round + 1));
    rounds[round].push_back(pair);
    for (const int need : needs) {
      taken[need].resize(std::max(taken[need].size(), round + 1));
      taken[need][round] = true;
    }
  }
  return rounds;
}

std::vector<int> random_partners(int ends, std::uint64_t seed) {
  Random random{seed};
  const std::vector<int> order = shuffled_numbers(ends, random);
  std::vector<int> partners(ends, -1);
  for (int i = 0; i < ends / 2 * 2; ++i) partners[order[i]] = order[i ^ 1];
  return partners;
}

}  // namespace gradex::measure
