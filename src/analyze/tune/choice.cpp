#include "analyze/tune/choice.hpp"

#include <algorithm>
#include <cmath>

#include "collectives/catalogue.hpp"

// Turns measured times into selection rules. An algorithm is picked at each measured size, and
// consecutive sizes with the same pick are merged into one range. The boundary between two ranges
// is the geometric mean of the neighbouring sizes.

namespace gradex::analyze {
namespace {

/// A range that starts at this size or below extends down to 0, since latency dominates there.
constexpr std::size_t tiny_bytes = 64;

struct Pick {
  std::size_t bytes;
  const comm::Algorithm* algorithm;
  std::optional<double> speedup;
};

/// Returns nothing unless at least two algorithms were timed.
std::optional<Pick> pick_in(const TimingsByAlgorithm& timings, TuningTarget target,
                            const comm::Algorithm* before) {
  const bool for_library = target == TuningTarget::open_mpi;
  const auto incumbent =
      timings.find(std::string{for_library ? comm::baseline_algorithm().name : comm::auto_name});
  // The time of `auto` counts for the algorithm that it chose.
  std::map<std::string, records::Summary> times;
  for (const auto& [name, result] : timings) {
    const comm::Algorithm& algorithm = comm::find_algorithm(name);
    if (!algorithm.is_baseline && algorithm.is_forced() != for_library) continue;
    if (!algorithm.is_auto()) times[name] = result.time_us;
    if (algorithm.is_auto() && !result.chosen.empty())
      times.try_emplace(result.chosen, result.time_us);
  }
  if (times.size() < 2) return std::nullopt;
  auto chosen = std::min_element(times.begin(), times.end(), [](const auto& a, const auto& b) {
    return a.second.median < b.second.median;
  });
  const double tie_limit = chosen->second.ci_high;
  const auto prefer = [&](std::string_view name) {
    const auto found = times.find(std::string{name});
    if (found != times.end() && found->second.ci_low <= tie_limit) chosen = found;
  };
  if (before) prefer(before->name);
  Pick pick{timings.begin()->second.bytes};
  if (incumbent != timings.end()) {
    const std::string current = for_library ? incumbent->first : incumbent->second.chosen;
    prefer(current);
    pick.speedup =
        chosen->first == current ? 1 : incumbent->second.time_us.median / chosen->second.median;
  }
  pick.algorithm = &comm::find_algorithm(chosen->first);
  return pick;
}

std::size_t size_between(std::size_t smaller, std::size_t larger) {
  const double middle = std::sqrt(static_cast<double>(smaller) * static_cast<double>(larger));
  return std::clamp(static_cast<std::size_t>(middle), smaller + 1, larger);
}

void add_ranges(std::vector<Choice>& choices, const comm::JobShape& shape,
                std::span<const Pick> picks) {
  for (std::size_t first = 0, end = 0; first < picks.size(); first = end) {
    std::vector<double> speedups;
    for (; end < picks.size() && picks[end].algorithm == picks[first].algorithm; ++end) {
      if (picks[end].speedup) speedups.push_back(*picks[end].speedup);
    }
    const std::size_t least = picks[first].bytes;
    const std::size_t most = picks[end - 1].bytes;
    const std::size_t start = least <= tiny_bytes ? 0 : least / 2;
    Choice& choice = choices.emplace_back(
        Choice{{shape, first == 0 ? start : size_between(picks[first - 1].bytes, least),
                end == picks.size() ? 2 * most : size_between(most, picks[end].bytes) - 1,
                picks[first].algorithm}});
    if (!speedups.empty()) choice.speedup = records::geometric_mean(speedups);
  }
}

}  // namespace

std::vector<Choice> choose(const TuningData& data, TuningTarget target) {
  std::vector<Choice> choices;
  for (const auto& [shape, timings_by_size] : data.by_shape) {
    std::vector<Pick> picks;
    for (const auto& entry : timings_by_size) {
      if (const auto pick =
              pick_in(entry.second, target, picks.empty() ? nullptr : picks.back().algorithm))
        picks.push_back(*pick);
    }
    add_ranges(choices, shape, picks);
  }
  return choices;
}

}  // namespace gradex::analyze
