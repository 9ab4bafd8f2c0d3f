#include "predict/calibrate/calibrate.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "core/text_table.hpp"
#include "records/cells.hpp"

namespace gradex::predict {
namespace {

std::string subject_of(const Observation& observation) {
  if (!observation.algorithm)
    return observation.ranks_per_node > 1 ? "one message in a node" : "one message";
  return fmt::format("{} by {} on {}", comm::collective_names[observation.collective],
                     observation.algorithm->name, counted(observation.ranks, "rank"));
}

/// Whether no row was cut into segments, although gradex would have cut some of them.
bool sent_whole_messages(std::span<const Observation> rows) {
  const auto is_cut = [](const Observation& row) { return row.segments > 1; };
  const auto is_long = [](const Observation& row) {
    return row.algorithm != nullptr && row.bytes > comm::default_segment_bytes;
  };
  return std::none_of(rows.begin(), rows.end(), is_cut) &&
         std::any_of(rows.begin(), rows.end(), is_long);
}

std::string error_table(const CalibrationReport& report) {
  std::map<std::string, std::vector<double>> errors;
  for (const records::FitPoint& point : report.points)
    errors[point.subject].push_back(std::abs(point.error));
  TextTable rows{{"cross-validation error", "points", "median", "worst"}};
  for (const auto& [subject, own] : errors)
    rows.push_back({subject, std::to_string(own.size()),
                    format_percent(records::summarize(own).median),
                    format_percent(*std::max_element(own.begin(), own.end()))});
  rows.push_back(
      {"all", std::to_string(report.points.size()), format_percent(report.calibration.error)});
  return format_table("<>>>", rows);
}

}  // namespace

CalibrationReport calibrate_machine(std::span<const records::ResultFile> files,
                                    const topology::Fabric& fabric,
                                    const CalibrateOptions& options) {
  const Observations found = observations_in(files, options.rows);
  std::vector<std::string> left_out;
  left_out.reserve(found.left_out.size());
  for (const auto& [why, count] : found.left_out)
    left_out.push_back(fmt::format("{} {}", counted(count, "row"), why));
  if (!left_out.empty()) options.warn(fmt::format("left out {}", fmt::join(left_out, "; ")));

  Calibration fit = calibrate(found.usable, fabric, options.mapping, options.routing);
  Machine& machine = fit.machine;
  const double error = *machine.error;
  machine.oversubscribed = found.oversubscribed;
  machine.whole_messages = sent_whole_messages(found.usable);
  if (found.buffer_locations.size() > 1)
    options.warn(fmt::format(
        "the rows mix buffers in {} memory, which one fit cannot describe; calibrate on each apart",
        fmt::join(found.buffer_locations, " and ")));
  if (std::all_of(found.usable.begin(), found.usable.end(), [](const Observation& observation) {
        return observation.ranks_per_node >= observation.ranks;
      })) {
    options.warn("every row is from a single node, so the fit says nothing about the links");
    machine.routing = options.routing;
    // This error would pass for that of predictions on a network.
    machine.error.reset();
  }
  if (machine.host.sum_per_byte == 0)
    options.warn(
        "no row measures a reduction, so sum_rate is not fitted and the error covers only single "
        "messages");

  CalibrationReport report{{found.usable.size(), error, machine_text(machine)}};
  for (std::size_t i = 0; i < found.usable.size(); ++i) {
    const Observation& observation = found.usable[i];
    report.points.push_back({subject_of(observation), observation.bytes, 1e6 * observation.seconds,
                             1e6 * fit.left_out[i], fit.left_out[i] / observation.seconds - 1});
  }
  report.text = report.calibration.machine + "\n" + error_table(report);
  for (const std::string& warning : machine.warnings())
    report.text += "\n" + wrap_text(warning, page_width);
  return report;
}

}  // namespace gradex::predict
