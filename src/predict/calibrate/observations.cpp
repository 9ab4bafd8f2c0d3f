#include "predict/calibrate/observations.hpp"

#include <algorithm>

#include "records/probe_result.hpp"
#include "records/result.hpp"

namespace gradex::predict {
namespace {

/// A streamed message takes as long as a single one only if its transfer time dominates.
constexpr std::size_t min_streamed_bytes = MiB;

// These complete `observation` from a row. They return why the row cannot be used, or else nothing.

std::string observe_message(Observation& observation, bool streamed, bool within_node) {
  if (streamed && observation.bytes < min_streamed_bytes)
    return "of streaming bandwidth below 1 MiB";
  if (within_node) observation.ranks_per_node = 2;
  return "";
}

std::string observe(Observation& observation, const records::ProbeResult& row,
                    const ObservationOptions& /*options*/) {
  if (row.test > records::ProbeTest::bandwidth)
    return fmt::format("of {}", records::probe_test_names[row.test]);
  if (row.path.ends_with("far")) return "of a probe's far paths";
  return observe_message(observation, row.test == records::ProbeTest::bandwidth,
                         row.path == "node");
}

std::string observe(Observation& observation, const records::Result& row,
                    const ObservationOptions& options) {
  const std::string& test = row.collective;
  if (!row.is_sum()) return "of reductions other than a sum";
  if (row.imported.concurrent_groups > 1) return "of groups that ran at the same time";
  if (test == "pingpong" || test == "bandwidth")
    return observe_message(observation, test == "bandwidth", row.nodes == 1);
  const auto& names = comm::collective_names.names;
  if (std::find(names.begin(), names.end(), test) == names.end()) return "of " + test;
  if (observation.bytes == 0) return "of no bytes";
  if (row.transport.starts_with("shared")) return "through shared memory";
  observation.algorithm =
      comm::schedule_followed_by(row.chosen.empty() ? row.algorithm : row.chosen);
  if (!observation.algorithm) observation.algorithm = options.library_schedule;
  if (!observation.algorithm)
    return "of a library whose algorithm is not known (name it with --as)";
  observation.collective = comm::collective_names(test);
  if (!observation.algorithm->serves(observation.collective))
    return fmt::format("of {}, which {} does not do", test, observation.algorithm->name);
  if (observation.algorithm->pick_servers || observation.algorithm->uses_groups)
    return "of algorithms with groups or servers";
  if (row.ranks < 2) return "of one rank";
  observation.ranks = row.ranks;
  observation.ranks_per_node =
      ceil_div(row.ranks, std::clamp(row.nodes.value_or(row.ranks), 1, row.ranks));
  observation.segments = row.segments.value_or(1);
  return "";
}

template <class T>
void add_rows(const records::RecordedRun& run, const ObservationOptions& options,
              Observations& found) {
  run.for_each<T>([&](const T& row) {
    if (row.status == records::Status::skipped) return;
    if (row.kind == records::Kind::predicted)
      fail("this time is predicted; calibrate on measured or imported ones");
    if (run.header.shared_cpus() && !options.allow_oversubscribed)
      fail(
          "ranks shared CPU cores in this run, so its times do not measure the network; repeat it "
          "with a core for each rank, or give --allow-oversubscribed");
    Observation observation{.bytes = row.bytes, .seconds = row.time_us.median / 1e6};
    std::string failure_reason = row.ok() ? observe(observation, row, options) : "that failed";
    if (failure_reason.empty() && !(observation.seconds > 0)) failure_reason = "without a time";
    if (failure_reason.empty()) {
      if constexpr (std::is_same_v<T, records::Result>) {
        if (!row.imported.buffer_location.empty())
          found.buffer_locations.insert(row.imported.buffer_location);
      }
      found.usable.push_back(observation);
      found.oversubscribed = found.oversubscribed || run.header.shared_cpus();
    } else {
      ++found.left_out[failure_reason];
    }
  });
}

}  // namespace

Observations observations_in(std::span<const records::ResultFile> files,
                             const ObservationOptions& options) {
  Observations found;
  for (const records::ResultFile& file : files) {
    for (const records::RecordedRun& run : file.runs) {
      add_rows<records::ProbeResult>(run, options, found);
      add_rows<records::Result>(run, options, found);
    }
  }
  return found;
}

}  // namespace gradex::predict
