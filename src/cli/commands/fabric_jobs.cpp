#include "cli/commands/fabric_jobs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "core/random.hpp"
#include "core/text.hpp"
#include "core/text_table.hpp"
#include "topology/fabric/jobs.hpp"

namespace gradex::cli {
namespace {

std::string request_text(const topology::JobRequest& request) {
  if (request.rows == 0) return std::to_string(request.boards);
  return fmt::format("{}x{}", request.rows, request.boards / request.rows);
}

std::vector<int> add_listed_jobs(FabricReport& findings, const topology::Fabric& fabric,
                                 std::string_view list) {
  const auto requests = topology::parse_jobs(list);
  const topology::JobAllocation allocation = topology::allocate_jobs(fabric, requests);
  std::vector<int> job_of_endpoint(fabric.endpoints(), -1);
  TextTable rows{{"Job", "Boards", "Place"}};
  int placed = 0;
  for (int index = 0; index < std::ssize(requests); ++index) {
    const topology::SubMesh& job = allocation.jobs[index];
    const bool fits = job.boards() > 0;
    placed += fits ? 1 : 0;
    const auto endpoints = topology::endpoints_of(fabric, job);
    for (const int endpoint : endpoints) job_of_endpoint[endpoint] = index;
    findings.records.emplace_back(records::JobRecord{index, request_text(requests[index]), fits,
                                                     job.rows, job.columns, endpoints});
    rows.push_back({std::to_string(index), request_text(requests[index]),
                    fits ? fmt::format("rows {}, columns {}", compact_list(job.rows),
                                       compact_list(job.columns))
                         : "no room"});
  }
  findings.records.emplace_back(
      records::AllocationRecord{requests.size(), placed, allocation.working_boards,
                                allocation.allocated_boards, allocation.utilization()});
  findings.text +=
      fmt::format("\n{}Utilization {:.1f}%: {} of {} on {} of {}\n", format_table(">><", rows),
                  100 * allocation.utilization(), placed, counted(std::ssize(requests), "job"),
                  allocation.allocated_boards, counted(allocation.working_boards, "working board"));
  return job_of_endpoint;
}

void add_random_mixes(FabricReport& findings, const topology::Fabric& fabric, int mixes, int seed) {
  std::vector<double> shares(mixes);
  for (int mix = 0; mix < mixes; ++mix) {
    shares[mix] =
        topology::allocate_jobs(fabric, topology::random_job_mix(fabric, mix64(seed) + mix))
            .utilization();
  }
  const double mean = std::accumulate(shares.begin(), shares.end(), 0.0) / mixes;
  const auto [least, most] = std::minmax_element(shares.begin(), shares.end());
  findings.records.emplace_back(records::JobMixesRecord{mixes, seed, mean, *least, *most});
  findings.text +=
      fmt::format("\nUtilization over {} random job {}: mean {:.1f}%, from {:.1f}% to {:.1f}%\n",
                  mixes, mixes == 1 ? "mix" : "mixes", 100 * mean, 100 * *least, 100 * *most);
}

}  // namespace

std::vector<int> add_jobs(FabricReport& findings, const topology::Fabric& fabric,
                          const Arguments& arguments) {
  std::vector<int> job_of_endpoint;
  if (arguments.given("--jobs")) {
    const auto list = fmt::format("{}", fmt::join(arguments.all("--jobs"), ","));
    job_of_endpoint =
        with_context("--jobs", [&] { return add_listed_jobs(findings, fabric, list); });
  }
  const int seed = arguments.integer("--job-seed", 0, std::numeric_limits<int>::max());
  if (const auto mixes = arguments.optional_integer("--job-mixes", 1, topology::max_job_mixes)) {
    with_context("--job-mixes", [&] { add_random_mixes(findings, fabric, *mixes, seed); });
  }
  return job_of_endpoint;
}

}  // namespace gradex::cli
