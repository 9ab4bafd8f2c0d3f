#include "measure/dispatch/dispatch.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "core/text_table.hpp"
#include "measure/dispatch/dispatch_table.hpp"
#include "measure/dispatch/overhead_search.hpp"
#include "measure/dispatch/time_breakdown.hpp"
#include "measure/harness/run_header.hpp"
#include "measure/harness/tracing.hpp"

namespace gradex::measure {
namespace {

Graph graph_on(const comm::World& world, const DispatchOptions& options) {
  Graph graph;
  world.collective_try([&] {
    graph = options.graph_for(world.size());
    graph.lay_out(world.size());
  });
  world.require_same(fmt::format("{} invocations and {} edges with {} s of work", graph.invocations,
                                 graph.edges, graph.work().count()),
                     "graph");
  return graph;
}

std::string ranks_text(RankRange ranks) {
  return ranks.count == 1 ? fmt::format("rank {}", ranks.first)
                          : fmt::format("ranks {}-{}", ranks.first, ranks.end() - 1);
}

std::string unused_text(const Graph& graph) {
  std::vector<std::string> unused;
  for (int i = 0; i < std::ssize(graph.components); ++i) {
    if (std::none_of(graph.vertices.begin(), graph.vertices.end(),
                     [i](const Vertex& vertex) { return vertex.component == i; }))
      unused.push_back(graph.components[i].name);
  }
  return unused.empty() ? "" : fmt::format(" No task uses {}.", list_of(unused, "or"));
}

class DispatchRun {
 public:
  DispatchRun(Job& job, const DispatchOptions& options, const JobPlacement& placement)
      : job_{job},
        world_{job.world()},
        options_{options},
        placement_{placement},
        graph_{graph_on(world_, options)},
        device_{options.compute_kind, world_.waiter().mode()},
        crossing_{measure_crossing(world_, graph_, options.plan.send_bytes)},
        runner_{world_, graph_, options, device_, crossing_, placement.hints.slow_links} {}

  void run() {
    const auto unit_of = [](const records::Record& row) {
      return row.is<records::DispatchResult>() ? "policies" : "";
    };
    Tracing tracing{job_, options_.timeline_path, [&] {
                      job_.open_output(records::csv_layout<records::DispatchResult>(),
                                       {unit_of, options_.policies.size()});
                    }};
    write_method();
    job_.measure_unit(
        "policies", [&] { return records::to_records(measure()); },
        [](std::span<const records::Record> rows) {
          return dispatch_page(records::records_as<records::DispatchResult>(rows));
        });
    if (!options_.timeline_path) return;
    for (const Policy policy : options_.policies)
      tracing.add(std::string{policy_names[policy]}, spans_of(graph_, runner_.run(policy)));
  }

 private:
  records::GraphLabels labels() const {
    int runs = 0;
    for (const GraphTask& task : graph_.tasks) runs += task.runs;
    return {.graph = graph_.name,
            .algorithm = options_.plan.algorithm,
            .compute_kind = std::string{compute_kind_names[options_.compute_kind]},
            .runs = runs,
            .ahead = options_.ahead,
            .graph_nodes = static_cast<std::size_t>(graph_.invocations),
            .work_us = 1e6 * graph_.work().count() / graph_.ranks};
  }

  void write_method() {
    records::RunMethod method{.islands = std::vector<records::IslandRanks>{}, .graph = labels()};
    std::vector<std::string> islands;
    for (const Island& island : graph_.islands) {
      method.islands->push_back({island.name, island.ranks.first, island.ranks.count});
      islands.push_back(fmt::format("{} ({})", island.name, ranks_text(island.ranks)));
    }
    const std::string text = fmt::format(
        "{}: {} in {}, {} invocations in a pass. Islands: {}. Compute is {}. Times are {}: the "
        "median pass, +- its 95% interval. Every output is checked.",
        graph_.name, counted(std::ssize(graph_.components), "component"),
        counted(std::ssize(graph_.tasks), "task"), with_thousands(graph_.invocations),
        list_of(islands, "and"),
        options_.compute_kind == ComputeKind::cpu ? "CPU work" : "a wait, as for an accelerator",
        records::kind_names[job_.kind()]);
    write_run_header(job_, placement_, method, wrap_text(text + unused_text(graph_), page_width));
  }

  records::StaticPlan static_plan() {
    const FixedAssignment& fixed = runner_.fixed_assignment();
    records::StaticPlan plan{fixed.is_best, graph_.work().count() / graph_.ranks / fixed.length};
    for (std::size_t i = 0; i < graph_.components.size(); ++i)
      plan.assignment.push_back(
          {graph_.components[i].name, fixed.first_ranks[i], graph_.components[i].shards});
    return plan;
  }

  records::DispatchResult row_of(Policy policy, const Trial& trial,
                                 std::span<const TimeBreakdown> breakdowns) {
    auto row = job_.new_row<records::DispatchResult>();
    row.algorithm = policy_names[policy];
    row.graph = labels();
    row.placement = placement_.labels();
    row.oversubscribed = world_.oversubscribed();
    if (!trial.wrong.empty()) {
      row.mark_wrong(trial.wrong);
      return row;
    }
    row.verified = true;
    row.time_us = records::summarize(trial.slowest);
    // The warm-ups come first.
    const TimeBreakdown middle =
        median_breakdown(trial.slowest, breakdowns.last(trial.slowest.size()));
    std::tie(row.waiting, row.tasks, row.digest) =
        std::tie(middle.waiting, middle.tasks, middle.digest);
    if (graph_.islands.size() > 1 && crossing_.per_byte > 0) {
      row.crossing_us = 1e6 * crossing_.latency;
      row.crossing_gbs = 1e-9 / crossing_.per_byte;
    }
    if (policy == Policy::fixed) row.plan = static_plan();
    return row;
  }

  std::vector<records::DispatchResult> measure() {
    std::map<Policy, std::vector<TimeBreakdown>> breakdowns;
    std::vector<Trial> trials;
    for (const Policy policy : options_.policies) {
      trials.push_back(
          {[this, policy, &kept = breakdowns[policy]](std::optional<std::string>& wrong) {
            const Pass pass = runner_.run(policy);
            if (!wrong) wrong = pass.wrong;
            kept.push_back(breakdown_of(world_, graph_, pass));
            return pass.length;
          }});
    }
    time_trials(job_, options_.timing, trials, graph_.name);

    std::vector<records::DispatchResult> rows;
    rows.reserve(trials.size());
    for (const Policy policy : options_.policies)
      rows.push_back(row_of(policy, trials[rows.size()], breakdowns[policy]));
    if (options_.searches_overhead &&
        std::all_of(rows.begin(), rows.end(), std::mem_fn(&records::Row::ok)))
      add_overhead_search(rows);
    records::rank_rows(rows, policy_names[Policy::fixed]);
    return rows;
  }

  void add_overhead_search(std::vector<records::DispatchResult>& rows) {
    OverheadSearch search{job_, graph_, options_, device_, placement_.hints.slow_links};
    for (records::DispatchResult& row : rows) {
      const Policy policy = policy_names(row.policy());
      if (policy == Policy::fixed) continue;
      row.hiding_searched = true;
      if (const auto shortest = search.shortest_compute(policy))
        row.hidden_from_us = 1e6 * shortest->count();
    }
  }

  Job& job_;
  comm::World& world_;
  const DispatchOptions& options_;
  const JobPlacement& placement_;
  Graph graph_;
  Device device_;
  CrossingCost crossing_;
  GraphRunner runner_;
};

}  // namespace

void run_dispatch(Job& job, const DispatchOptions& options) {
  const JobPlacement placement = place_ranks(job, options.fabric);
  DispatchRun{job, options, placement}.run();
}

}  // namespace gradex::measure
