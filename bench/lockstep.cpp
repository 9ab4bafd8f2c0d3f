#include "lockstep.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <iostream>

#include "comm/runtime/binding.hpp"
#include "comm/runtime/session.hpp"
#include "core/errors.hpp"
#include "core/units.hpp"

namespace gradex::bench {
namespace {

constexpr int stop = -1;

double time_once(const comm::World& world, const Case& timed) {
  if (timed.prepare) timed.prepare();
  world.barrier();
  const auto start = std::chrono::steady_clock::now();
  timed.run();
  return world.max_over_ranks(Seconds{std::chrono::steady_clock::now() - start}.count());
}

int next_case(const comm::World& world, int chosen_by_rank_0) {
  world.broadcast(std::span{&chosen_by_rank_0, 1});
  return chosen_by_rank_0;
}

int run_on_rank_0(int argc, char** argv, const comm::World& world, const std::vector<Case>& cases) {
  for (int i = 0; i < std::ssize(cases); ++i) {
    const auto body = [&, i](benchmark::State& state) {
      while (state.KeepRunning())
        state.SetIterationTime(time_once(world, cases[next_case(world, i)]));
    };
    benchmark::RegisterBenchmark(cases[i].name.c_str(), body)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
  benchmark::Initialize(&argc, argv);
  const bool misused = benchmark::ReportUnrecognizedArguments(argc, argv);
  if (!misused) benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  next_case(world, stop);
  return misused ? 2 : 0;
}

}  // namespace

void add_allreduce_cases(std::vector<Case>& cases, const comm::World& world,
                         const std::string& name,
                         const std::function<Allreduce(std::size_t)>& plan) {
  constexpr std::size_t largest = 64 * MiB;
  static std::vector<float> buffer(largest / sizeof(float));
  for (const std::size_t bytes : {std::size_t{8}, KiB, 16 * KiB, 256 * KiB, 4 * MiB, largest}) {
    const std::span<float> data{buffer.data(), bytes / sizeof(float)};
    const auto value = static_cast<float>(world.rank() + 1);
    const Case& added = cases.emplace_back(
        Case{fmt::format("{}/{}", name, bytes), [=] { std::fill(data.begin(), data.end(), value); },
             [data, allreduce = plan(data.size())] { allreduce(data); }});
    time_once(world, added);
    const int total = world.size() * (world.size() + 1) / 2;
    if (std::count(data.begin(), data.end(), total) != std::ssize(data)) {
      fail<Error>("{} gives wrong sums", added.name);
    }
  }
}

int run_in_lockstep(int argc, char** argv,
                    const std::function<std::vector<Case>(comm::World&)>& make) {
  const comm::Session session;
  try {
    const auto world = comm::Session::world({});
    comm::bind_ranks(*world, topology::Topology::local());
    const std::vector<Case> cases = make(*world);
    if (world->rank() == 0) return run_on_rank_0(argc, argv, *world, cases);
    for (int i = next_case(*world, stop); i != stop; i = next_case(*world, stop)) {
      time_once(*world, cases[i]);
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    comm::Session::abort(1);
  }
}

}  // namespace gradex::bench
