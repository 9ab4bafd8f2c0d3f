// Times the creation of a plan on the running ranks, and of one rank's schedule for 16,384 ranks.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "collectives/catalogue.hpp"
#include "core/units.hpp"
#include "planned.hpp"

namespace gradex::bench {
namespace {

constexpr int full_scale = 16384;

std::vector<Case> make_cases(comm::World& /*world*/) {
  const auto communicator = std::make_shared<Communicator>(MPI_COMM_WORLD);
  std::vector<Case> cases;
  for (const char* name : {"auto", "butterfly", "ring", "hierarchical", "tree"}) {
    cases.push_back({fmt::format("plan-25MiB/{}", name), {}, [=] {
                       communicator->plan_allreduce<float>(25 * MiB / sizeof(float),
                                                           {.algorithm = name});
                     }});
    const comm::Algorithm& algorithm = comm::find_algorithm(name);
    if (!algorithm.schedule) continue;
    const comm::Problem problem = comm::make_problem(
        algorithm, {comm::Collective::allreduce, Groups::consecutive(full_scale, 64)});
    cases.push_back(
        {fmt::format("schedule-{}-ranks/{}", full_scale, name), {}, [&algorithm, problem] {
           comm::Schedule schedule = algorithm.schedule(problem, full_scale / 3);
           benchmark::DoNotOptimize(schedule);
         }});
  }
  return cases;
}

}  // namespace
}  // namespace gradex::bench

int main(int argc, char** argv) {
  return gradex::bench::run_in_lockstep(argc, argv, gradex::bench::make_cases);
}
