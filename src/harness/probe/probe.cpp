#include "harness/probe/probe.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "harness/probe/site.hpp"
#include "harness/setting.hpp"
#include "results/table.hpp"

namespace gradex {

namespace {

std::string probe_part_of(const Record& record) {
  if (record.is<FindingRecord>() || record.is<DiagnosisRecord>()) return "pairs";
  if (!record.is<ProbeResult>()) return "";
  constexpr std::array by_test{"curves", "curves", "pairs", "bisection", "interference"};
  return by_test[static_cast<std::size_t>(record.as<ProbeResult>().test)];
}

}  // namespace

void run_probe(Job& job, const ProbeOptions& options) {
  if (job.world().size() < 2)
    fail("a probe needs at least 2 ranks; start it as in 'mpirun -n 4 gradex probe'");
  const Placing placing = place_ranks(job, options.fabric);
  if (placing.fabric && !placing.arrangement->on_real_endpoints) {
    fail("the hosts are not endpoints of {}; give this cluster's own file, or leave --fabric out",
         placing.fabric->spec());
  }
  ProbeSite site{job, options, placing};
  job.open_output(csv_layout<ProbeResult>(), {probe_part_of});
  const std::string between =
      site.terrain.is_of_ranks()
          ? "the ranks of one host"
          : fmt::format("{}, with {} of each", counted(site.ends.count(), "host"),
                        counted(site.lanes, "rank"));
  publish_setting(
      job, placing,
      {.buffer_policy = "one buffer each way, not rewritten",
       .between = site.terrain.is_of_ranks() ? "ranks" : "hosts",
       .seed = options.seed,
       .lanes = site.lanes},
      wrap_text(
          fmt::format(
              "Times are {} between {}: medians, +- the 95% interval. Received bytes are checked.",
              kind_names[job.kind()], between),
          page_width));
  constexpr std::array measurers{probe_curves, probe_pairs, probe_bisection, probe_interference};
  for (const ProbePart part : options.parts) {
    job.measure_unit(
        std::string{probe_part_names[part]},
        [&] { return measurers[static_cast<std::size_t>(part)](site); },
        [&](std::span<const Record> rows) {
          return probe_text(part, rows, placing.emulation.has_value());
        });
  }
}

}  // namespace gradex
