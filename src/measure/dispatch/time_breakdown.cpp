#include "measure/dispatch/time_breakdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gradex::measure {
namespace {

/// Calls `visit(cause, invocation, from, to)` for each interval. Compute intervals have no cause.
template <class Visit>
void for_each_interval(const Pass& pass, const Visit& visit) {
  Seconds reached{};
  const auto until = [&](Clock::time_point moment, std::optional<records::WaitCause> cause,
                         GraphInvocation invocation) {
    const Seconds to = moment - pass.began;
    if (to > reached) visit(cause, invocation, std::exchange(reached, to), to);
  };
  for (const NodeTimes& times : pass.log) {
    until(times.queued, records::WaitCause::dispatch, times.invocation);
    until(times.began, records::WaitCause::input, times.invocation);
    until(times.computed, std::nullopt, times.invocation);
    until(times.ended, records::WaitCause::collective, times.invocation);
  }
}

}  // namespace

TimeBreakdown breakdown_of(const comm::World& world, const Graph& graph, const Pass& pass) {
  const auto task_of = [&](GraphInvocation invocation) {
    return graph.vertices[invocation.vertex].task;
  };
  std::vector<double> done(graph.tasks.size());
  for (const NodeTimes& times : pass.log)
    done[task_of(times.invocation)] = Seconds{times.ended - pass.began}.count();
  world.max_over_ranks(done);
  // Shares are counted only until the first task finishes, while all tasks still compete.
  const Seconds contended{*std::min_element(done.begin(), done.end())};
  const Seconds length{world.max_over_ranks(pass.length.count())};

  std::vector<double> served(graph.tasks.size());
  std::array<double, records::wait_cause_names.names.size()> waits{};
  double& after_its_last = waits[static_cast<std::size_t>(records::WaitCause::finished)] =
      length.count();
  for_each_interval(pass, [&](std::optional<records::WaitCause> cause, GraphInvocation invocation,
                              Seconds from, Seconds to) {
    after_its_last = (length - to).count();
    waits[static_cast<std::size_t>(cause.value_or(records::WaitCause::cpu))] += (to - from).count();
    if (!cause && from < contended)
      served[task_of(invocation)] += (std::min(to, contended) - from).count();
  });
  world.sum_over_ranks(waits);
  waits[static_cast<std::size_t>(records::WaitCause::cpu)] -= graph.work().count();
  world.sum_over_ranks(served);

  TimeBreakdown breakdown{.digest = fmt::format("{:x}", std::llround(pass.digest))};
  for (std::size_t cause = 0; cause < waits.size(); ++cause)
    breakdown.waiting.shares[cause] =
        std::round(1e6 * std::max(waits[cause], 0.0) / length.count() / graph.ranks) / 1e6;
  double weights = 0;
  for (const GraphTask& task : graph.tasks) weights += task.share;
  for (std::size_t i = 0; i < graph.tasks.size(); ++i) {
    breakdown.tasks.push_back(
        {graph.tasks[i].name, graph.tasks[i].runs, graph.tasks[i].share / weights,
         served[i] / std::accumulate(served.begin(), served.end(), 1e-30), 1e6 * done[i]});
  }
  return breakdown;
}

TimeBreakdown median_breakdown(std::span<const double> lengths,
                               std::span<const TimeBreakdown> breakdown) {
  std::vector<std::size_t> order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return lengths[a] < lengths[b]; });
  const std::size_t shorter = order[(order.size() - 1) / 2];
  const std::size_t longer = order[order.size() / 2];
  TimeBreakdown middle = breakdown[shorter];
  for (std::size_t cause = 0; cause < middle.waiting.shares.size(); ++cause) {
    double& share = middle.waiting.shares[cause];
    share = std::lerp(share, breakdown[longer].waiting.shares[cause],
                      lengths[longer] / (lengths[shorter] + lengths[longer]));
  }
  return middle;
}

std::vector<records::Span> spans_of(const Graph& graph, const Pass& pass) {
  std::vector<records::Span> spans;
  for_each_interval(pass, [&](std::optional<records::WaitCause> cause, GraphInvocation invocation,
                              Seconds from, Seconds to) {
    const std::string name =
        fmt::format("{} of {} {}", graph.component_of(invocation.vertex).name,
                    graph.tasks[graph.vertices[invocation.vertex].task].name, invocation.run);
    spans.push_back({cause ? "waiting" : "compute",
                     cause ? std::string{records::wait_cause_names[*cause]} : name, from,
                     to - from});
  });
  return spans;
}

}  // namespace gradex::measure
