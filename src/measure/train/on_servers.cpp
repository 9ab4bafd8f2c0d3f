#include <fmt/format.h>

#include "measure/train/server.hpp"
#include "measure/train/worker.hpp"

namespace gradex::measure {
namespace {

ServerSetup server_setup(comm::World& world, const TrainingConfig& config,
                         const std::vector<int>& dedicated) {
  ServerSetup setup{config, world.open_channel(server_tags)};
  for (int rank = 0; rank < world.size(); ++rank) {
    if (!std::binary_search(dedicated.begin(), dedicated.end(), rank))
      setup.workers.push_back(rank);
  }
  setup.servers = dedicated.empty() ? setup.workers : dedicated;
  return setup;
}

Histogram over_all_ranks(const comm::World& world, Histogram histogram) {
  world.sum_over_ranks(histogram.counts);
  histogram.largest = world.max_over_ranks(histogram.largest);
  return histogram;
}

/// Merges the shards' snapshots. The time of each is that of its slowest shard.
std::vector<Snapshot> whole_snapshots(const comm::World& world, const ServerSetup& setup,
                                      std::vector<Snapshot> own) {
  const TrainingConfig& config = setup.config;
  own.resize(std::min(config.snapshots, config.steps),
             {0, 0, std::vector<double>(config.snapshots > 0 ? config.learner.parameters() : 0)});
  for (Snapshot& snapshot : own) {
    snapshot.updates = std::llround(world.max_over_ranks(static_cast<double>(snapshot.updates)));
    snapshot.seconds = world.max_over_ranks(snapshot.seconds);
    world.sum_over_ranks(snapshot.parameters);
  }
  return own;
}

std::string staleness_violation(const TrainingConfig& config, const Histogram& staleness) {
  const int bound = config.mode == records::TrainingMode::sync ? 0 : config.staleness_bound;
  if (config.mode == records::TrainingMode::async || staleness.largest <= bound) return "";
  return fmt::format("a worker got {} steps ahead, past the bound of {}", staleness.largest, bound);
}

}  // namespace

TrainingRun train_on_servers(comm::World& world, const TrainingConfig& config, Device& device,
                             const std::vector<int>& dedicated) {
  const ServerSetup setup = server_setup(world, config, dedicated);
  const auto place_in = [&](const std::vector<int>& ranks) {
    return static_cast<std::size_t>(std::find(ranks.begin(), ranks.end(), world.rank()) -
                                    ranks.begin());
  };
  GradientAudit audit{config.learner.parameters(), setup.factor()};
  std::optional<ParameterServer> server;
  std::optional<ParameterWorker> worker;
  world.collective_try([&] {
    if (place_in(setup.servers) < setup.servers.size())
      server.emplace(setup, place_in(setup.servers));
    if (place_in(setup.workers) < setup.workers.size()) {
      worker.emplace(setup, static_cast<int>(place_in(setup.workers)), device, audit);
    }
  });

  world.barrier();
  if (server) server->start();
  if (worker) worker->start();
  world.waiter().until_done(
      [&] {
        const comm::Poll serving = server ? server->poll() : comm::Poll::done;
        const comm::Poll working = worker ? worker->poll() : comm::Poll::done;
        if (working == comm::Poll::done) return serving;
        const comm::Poll found =
            serving == comm::Poll::done ? working : comm::either(serving, working);
        return device.use_idle_time(found, serving != comm::Poll::done || !worker->is_computing());
      },
      [&] { return server ? server->awaited_rank() : worker->awaited_rank(); });

  if (server) audit.note_parameters(setup.shard(place_in(setup.servers)), server->parameters());
  TrainingRun run{
      static_cast<int>(setup.workers.size()),
      Seconds{world.max_over_ranks(server ? server->time().count() : 0)},
      over_all_ranks(world, worker ? worker->staleness() : Histogram{}),
      over_all_ranks(world, worker ? worker->missed() : Histogram{}),
      whole_snapshots(world, setup, server ? server->snapshots() : std::vector<Snapshot>{}),
      world.first_nonempty(server ? server->wrong() : "")};
  if (run.wrong.empty()) run.wrong = audit.check(world, 0);
  if (run.wrong.empty()) run.wrong = staleness_violation(config, run.staleness);
  return run;
}

}  // namespace gradex::measure
