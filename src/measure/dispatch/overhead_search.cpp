#include "measure/dispatch/overhead_search.hpp"

#include "core/errors.hpp"

namespace gradex::measure {
namespace {

constexpr int chain_length = 32;
constexpr double hidden_throughput = 0.9;
constexpr Seconds longest_tried{0.14};

Graph chain_on_last_island(const Graph& graph) {
  const int island = static_cast<int>(graph.islands.size()) - 1;
  const int width = graph.islands.back().ranks.count;
  Graph chain{"the chain",
              graph.islands,
              {{.name = "link", .shards = width, .compute = Seconds{1e-6}, .island = island}},
              {{"chain"}}};
  if (width > 1) chain.components.front().collective = comm::Collective::allreduce;
  for (int i = 0; i < chain_length; ++i)
    chain.vertices.push_back({0, 0, i == 0 ? std::vector<int>{} : std::vector{i - 1}});
  chain.lay_out(graph.ranks);
  return chain;
}

}  // namespace

OverheadSearch::OverheadSearch(Job& job, const Graph& graph, const DispatchOptions& options,
                               Device& device, bool slow_links)
    : job_{job}, chain_{chain_on_last_island(graph)}, runner_{job.world(), chain_, options,
                                                              device,      {},     slow_links} {}

double OverheadSearch::time_of(Policy policy) {
  job_.stop_if_signalled();
  const Pass pass = runner_.run(policy);
  if (pass.wrong)
    fail<comm::AgreedError>("wrong result from the {} policy: {}", policy_names[policy],
                            *pass.wrong);
  return job_.world().max_over_ranks(pass.length.count());
}

bool OverheadSearch::is_hidden(Policy policy, Seconds compute) {
  if (job_.progress().due())
    job_.progress().show(
        fmt::format("{}: invocations of {}", policy_names[policy], format_time(compute)));
  chain_.components.front().compute = compute;
  // Short chains are noisy and cheap, so they get more samples.
  std::vector<double> ratios(compute < Seconds{5e-4} ? 9 : 3);
  for (double& ratio : ratios) {
    const double without = time_of(Policy::fixed);
    ratio = without / time_of(policy);
  }
  return records::summarize(ratios).median >= hidden_throughput;
}

std::optional<Seconds> OverheadSearch::shortest_compute(Policy policy) {
  std::optional<Seconds> shortest;
  for (Seconds compute{1e-6}; compute < longest_tried; compute *= 2) {
    if (!is_hidden(policy, compute)) {
      shortest.reset();
    } else if (shortest) {
      break;
    } else {
      shortest = compute;
    }
  }
  return shortest;
}

}  // namespace gradex::measure
