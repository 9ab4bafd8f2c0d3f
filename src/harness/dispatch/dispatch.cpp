#include "harness/dispatch/dispatch.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "harness/dispatch/accounts.hpp"
#include "harness/dispatch/hiding.hpp"
#include "harness/setting.hpp"
#include "harness/tracing.hpp"
#include "results/dispatch_text.hpp"
#include "results/result.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

Graph graph_on(const World& world, const DispatchOptions& options) {
  Graph graph;
  world.together([&] {
    graph = options.graph_for(world.size());
    graph.lay_out(world.size());
  });
  world.require_same(fmt::format("{} nodes and {} edges with {} s of work", graph.nodes,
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
  DispatchRun(Job& job, const DispatchOptions& options, const Placing& placing)
      : job_{job},
        world_{job.world()},
        options_{options},
        placing_{placing},
        graph_{graph_on(world_, options)},
        device_{options.compute_kind, world_.waiter().mode()},
        crossing_{measure_crossing(world_, graph_, options.plan.send_bytes)},
        passes_{world_, graph_, options, device_, crossing_, placing.hints.slow_links} {}

  void run() {
    const auto unit_of = [](const Record& row) {
      return row.at("record") == "dispatch" ? "policies" : "";
    };
    Tracing tracing{job_, options_.timeline_path, [&] {
                      job_.open_output(dispatch_columns(), {unit_of, options_.policies.size()});
                    }};
    publish_method();
    job_.measure_unit(
        "policies", [&] { return measure(); }, dispatch_page);
    if (!options_.timeline_path) return;
    for (const Policy policy : options_.policies)
      tracing.add(std::string{policy_names[policy]}, spans_of(graph_, passes_.run(policy)));
  }

 private:
  Record labels() const {
    int runs = 0;
    for (const GraphTask& task : graph_.tasks) runs += task.runs;
    Record labels{{"graph", graph_.name},
                  {"runs", runs},
                  {"graph_nodes", graph_.nodes},
                  {"work_us", rounded(1e6 * graph_.work().count() / graph_.ranks)},
                  {"algorithm", options_.plan.algorithm},
                  {"compute_kind", compute_kind_names[options_.compute_kind]},
                  {"ahead", options_.ahead},
                  {"oversubscribed", world_.oversubscribed()}};
    if (placing_.fabric) labels.update(placing_.labels());
    return labels;
  }

  void publish_method() {
    Record method = labels();
    std::vector<std::string> islands;
    for (const Island& island : graph_.islands) {
      method["islands"].push_back({{"name", island.name},
                                   {"first_rank", island.ranks.first},
                                   {"ranks", island.ranks.count}});
      islands.push_back(fmt::format("{} ({})", island.name, ranks_text(island.ranks)));
    }
    const std::string text = fmt::format(
        "{}: {} in {}, {} nodes in a pass. Islands: {}. Compute is {}. Times are {}: the median "
        "pass, +- its 95% interval. Every output is checked.",
        graph_.name, counted(std::ssize(graph_.components), "component"),
        counted(std::ssize(graph_.tasks), "task"), with_thousands(graph_.nodes),
        list_of(islands, "and"),
        options_.compute_kind == ComputeKind::cpu ? "CPU work" : "a wait, as for an accelerator",
        placing_.kind());
    publish_setting(job_, placing_, method, wrap_text(text + unused_text(graph_), page_width));
  }

  Record fixed_keys() {
    const FixedAssignment& fixed = passes_.fixed_assignment();
    Record keys{
        {"assignment_is_best", fixed.is_best},
        {"planned_utilization", rounded(graph_.work().count() / graph_.ranks / fixed.length)}};
    for (std::size_t i = 0; i < graph_.components.size(); ++i) {
      const Component& component = graph_.components[i];
      keys["assignment"].push_back({{"component", component.name},
                                    {"first_rank", fixed.first_ranks[i]},
                                    {"ranks", component.shards}});
    }
    return keys;
  }

  Record row_of(const Result& result, const Record& accounts) {
    Record row{{"record", "dispatch"},
               {"kind", placing_.kind()},
               {"policy", result.algorithm},
               {"status", status_names[result.status]},
               {"verified", result.status == Status::ok}};
    row.update(labels());
    if (result.status != Status::ok) {
      row["reason"] = result.reason;
      return row;
    }
    const double time_us = result.time_us.median;
    row.update({{"utilization", rounded(row.at("work_us").get<double>() / time_us)},
                {"runs_per_s", rounded(1e6 * row.at("runs").get<double>() / time_us)},
                {"time_us", rounded(time_us)},
                {"standing", standing_names[result.standing]}});
    if (result.speedup) row["speedup"] = rounded(*result.speedup);
    row.update(spread_keys(result.time_us));
    row.update(accounts);
    if (graph_.islands.size() > 1 && crossing_.per_byte > 0)
      row.update({{"crossing_us", rounded(1e6 * crossing_.latency)},
                  {"crossing_gbs", rounded(1e-9 / crossing_.per_byte)}});
    if (result.algorithm == policy_names[Policy::fixed]) row.update(fixed_keys());
    return row;
  }

  std::vector<Record> measure() {
    std::map<Policy, std::vector<Record>> accounts;
    std::vector<Trial> trials;
    for (const Policy policy : options_.policies) {
      trials.push_back(
          {[this, policy, &kept = accounts[policy]](std::optional<std::string>& wrong) {
            const Pass pass = passes_.run(policy);
            if (!wrong) wrong = pass.wrong;
            kept.emplace_back(accounts_of(world_, graph_, pass))["digest"] =
                fmt::format("{:x}", std::llround(pass.digest));
            return pass.length;
          }});
    }
    time_trials(job_, options_.timing, trials, graph_.name);

    std::vector<Result> results;
    std::map<std::string, Record> middle;
    auto trial = trials.begin();
    for (const Policy policy : options_.policies) {
      Result& result = results.emplace_back(
          Result{.algorithm = std::string{policy_names[policy]}, .reason = trial->wrong});
      result.status = trial->wrong.empty() ? Status::ok : Status::failed;
      if (result.status == Status::ok) {
        result.time_us = summarize(trial->slowest);
        // The warm-ups come first.
        middle[result.algorithm] = middle_accounts(
            trial->slowest, std::span{accounts[policy]}.last(trial->slowest.size()));
      }
      ++trial;
    }
    if (options_.finds_hiding && middle.size() == results.size()) add_hiding(middle);
    rank_results(results, policy_names[Policy::fixed]);
    std::vector<Record> rows;
    rows.reserve(results.size());
    for (const Result& result : results) rows.push_back(row_of(result, middle[result.algorithm]));
    return rows;
  }

  void add_hiding(std::map<std::string, Record>& by_policy) {
    HidingSearch search{job_, graph_, options_, device_, placing_.hints.slow_links};
    for (const Policy policy : options_.policies) {
      if (policy == Policy::fixed) continue;
      const std::optional<Seconds> shortest = search.shortest_compute(policy);
      by_policy[std::string{policy_names[policy]}]["hidden_from_us"] =
          shortest ? Record(rounded(1e6 * shortest->count())) : Record{};
    }
  }

  Job& job_;
  World& world_;
  const DispatchOptions& options_;
  const Placing& placing_;
  Graph graph_;
  Device device_;
  Crossing crossing_;
  Passes passes_;
};

}  // namespace

void run_dispatch(Job& job, const DispatchOptions& options) {
  const Placing placing = place_ranks(job, options.fabric);
  DispatchRun{job, options, placing}.run();
}

}  // namespace gradex
