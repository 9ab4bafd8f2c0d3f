// List scheduling with weighted fair shares and backfilling. The task that is furthest behind its
// share chooses its oldest ready invocation, on the slice where that is estimated to start first.
// If another invocation can fill the gap until then, that one is issued first. Each reported
// completion corrects the estimates. All ranks run their invocations in the order of issue, so two
// collectives never deadlock.
#include "measure/dispatch/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace gradex::measure {
namespace {

/// Times that differ by less than this count as equal.
constexpr double epsilon = 1e-9;

}  // namespace

Scheduler::Scheduler(const Graph& graph, SchedulingRules rules)
    : graph_{graph},
      rules_{std::move(rules)},
      invocations_(graph.invocations),
      next_run_(graph.vertices.size()),
      virtual_time_(graph.tasks.size()),
      free_at_(graph.ranks),
      last_finish_(graph.ranks),
      queued_(graph.ranks),
      link_free_at_(graph.islands.size()) {
  for (const Component& component : graph.components)
    slices_.push_back(rules_.fixed.empty() ? graph.slices_for(component)
                                           : std::vector{rules_.fixed[slices_.size()]});
}

RankRange Scheduler::slice_of(GraphInvocation invocation, int first_rank) const {
  return {first_rank, graph_.component_of(invocation.vertex).shards};
}

bool Scheduler::is_available(GraphInvocation invocation) {
  const Vertex& vertex = graph_.vertices[invocation.vertex];
  return invocation.run < graph_.tasks[vertex.task].runs &&
         std::all_of(vertex.inputs.begin(), vertex.inputs.end(), [&](int input) {
           const InvocationState& producer = state({input, invocation.run});
           return rules_.waits_for_inputs ? producer.finished : producer.first_rank >= 0;
         });
}

Scheduler::Option Scheduler::option_on(GraphInvocation invocation, int first_rank, double now,
                                       bool reserves_links) {
  const RankRange slice = slice_of(invocation, first_rank);
  Option option{invocation, first_rank, now, now};
  for (int rank = slice.first; rank < slice.end(); ++rank)
    option.slice_free = std::max(option.slice_free, free_at_[rank]);
  option.start = option.slice_free;
  for (const int input : graph_.vertices[invocation.vertex].inputs) {
    const InvocationState& producer = state({input, invocation.run});
    const int island = graph_.island_of(producer.first_rank);
    double arrival = std::max(producer.end, now);
    if (island != graph_.island_of(first_rank)) {
      const double sending =
          rules_.crossing.per_byte * static_cast<double>(graph_.component_of(input).output_bytes);
      if (reserves_links) link_free_at_[island] = std::max(link_free_at_[island], now) + sending;
      arrival =
          std::max(arrival + sending, link_free_at_[island] + (reserves_links ? 0 : sending)) +
          rules_.crossing.latency;
      option.link_time += sending;
    }
    option.remote_inputs += producer.first_rank == first_rank ? 0 : 1;
    option.start = std::max(option.start, arrival);
  }
  for (int rank = slice.first; rank < slice.end(); ++rank)
    option.idle += option.start - std::max(free_at_[rank], now);
  return option;
}

std::vector<Scheduler::Option> Scheduler::ranked_options(double now) {
  const auto cost = [](const Option& option) {
    return std::tuple{std::llround((option.start + option.link_time) / epsilon),
                      std::llround(option.idle / epsilon), option.remote_inputs};
  };
  std::vector<Option> options;
  for (int vertex = 0; vertex < std::ssize(next_run_); ++vertex) {
    const GraphInvocation invocation{vertex, next_run_[vertex]};
    if (!is_available(invocation)) continue;
    std::optional<Option> best;
    for (const int first_rank : slices_[graph_.vertices[vertex].component]) {
      const Option option = option_on(invocation, first_rank, now);
      if (!best || cost(option) < cost(*best)) best = option;
    }
    options.push_back(*best);
  }
  const auto precedence = [&](const Option& option) {
    const int task = graph_.vertices[option.invocation.vertex].task;
    const bool waits = option.start > option.slice_free + epsilon;
    return std::tuple{virtual_time_[task], task, waits ? option.start : 0, option.invocation.run,
                      -option.invocation.vertex};
  };
  std::sort(options.begin(), options.end(),
            [&](const Option& a, const Option& b) { return precedence(a) < precedence(b); });
  return options;
}

bool Scheduler::has_room(const Option& option) const {
  const RankRange slice = slice_of(option.invocation, option.first_rank);
  return *std::max_element(queued_.begin() + slice.first, queued_.begin() + slice.end()) <
         rules_.depth;
}

bool Scheduler::can_backfill(const Option& filler, const Option& wanted) const {
  const double gap = wanted.start - filler.start;
  if (gap <= epsilon) return false;
  const RankRange own = slice_of(filler.invocation, filler.first_rank);
  const RankRange needed = slice_of(wanted.invocation, wanted.first_rank);
  // An overrun idles the wanted slice's other ranks, so it must waste less than the gap would.
  const double overrun = graph_.component_of(filler.invocation.vertex).duration() - gap;
  return !own.overlaps(needed) || overrun * std::max(needed.count - own.count, 0) < gap * own.count;
}

void Scheduler::reserve(GraphInvocation invocation, double now) {
  InvocationState& own = state(invocation);
  const double start = option_on(invocation, own.first_rank, own.issued, true).start;
  // An overdue invocation ends just after `now`, so that idle ranks are preferred to its ranks.
  own.end = std::max(start + graph_.component_of(invocation.vertex).duration(), now + 10 * epsilon);
  const RankRange slice = slice_of(invocation, own.first_rank);
  std::fill(free_at_.begin() + slice.first, free_at_.begin() + slice.end(), own.end);
}

void Scheduler::reestimate(double now) {
  std::erase_if(unfinished_,
                [&](GraphInvocation invocation) { return state(invocation).finished; });
  free_at_ = last_finish_;
  std::fill(link_free_at_.begin(), link_free_at_.end(), 0);
  for (const GraphInvocation invocation : unfinished_) reserve(invocation, now);
}

std::optional<Assignment> Scheduler::next(double now) {
  if (std::exchange(estimates_stale_, false)) reestimate(now);
  const std::vector<Option> options = ranked_options(now);
  auto chosen = std::find_if(options.begin(), options.end(), [&](const Option& option) {
    return has_room(option) && can_backfill(option, options.front());
  });
  if (chosen == options.end()) chosen = options.begin();
  if (chosen == options.end() || !has_room(*chosen)) return std::nullopt;

  const GraphInvocation invocation = chosen->invocation;
  const Vertex& vertex = graph_.vertices[invocation.vertex];
  const RankRange slice = slice_of(invocation, chosen->first_rank);
  state(invocation) = {slice.first, now};
  reserve(invocation, now);
  for (int rank = slice.first; rank < slice.end(); ++rank) ++queued_[rank];
  virtual_time_[vertex.task] += graph_.component_of(invocation.vertex).compute.count() *
                                slice.count / graph_.tasks[vertex.task].share;
  unfinished_.push_back(invocation);
  ++next_run_[invocation.vertex];
  ++issued_;
  Assignment assignment{invocation, slice.first};
  for (const int input : vertex.inputs)
    assignment.input_ranks.push_back(state({input, invocation.run}).first_rank);
  return assignment;
}

void Scheduler::finish(GraphInvocation invocation, double now) {
  InvocationState& own = state(invocation);
  own.finished = estimates_stale_ = true;
  own.end = now;
  const RankRange slice = slice_of(invocation, own.first_rank);
  for (int rank = slice.first; rank < slice.end(); ++rank) {
    --queued_[rank];
    last_finish_[rank] = now;
  }
}

double Scheduler::makespan() const { return *std::max_element(free_at_.begin(), free_at_.end()); }

FixedSchedule schedule_ahead(const Graph& graph, SchedulingRules rules) {
  Scheduler scheduler{graph, std::move(rules)};
  FixedSchedule schedule;
  while (auto assignment = scheduler.next(0)) schedule.order.push_back(std::move(*assignment));
  schedule.length = scheduler.makespan();
  return schedule;
}

}  // namespace gradex::measure
