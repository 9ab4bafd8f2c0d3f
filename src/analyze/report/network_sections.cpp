#include <fmt/format.h>
#include <algorithm>
#include <map>

#include "analyze/report/html.hpp"
#include "analyze/report/plot.hpp"
#include "analyze/report/sections.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "records/decision_records.hpp"
#include "records/probe_result.hpp"
#include "topology/fabric/picture.hpp"

namespace gradex::analyze {
namespace {

/// With more hosts than this, neighbours share a cell, which shows their slowest flow.
constexpr std::size_t max_heat_cells = 96;
constexpr std::size_t max_named_cells = 32;

std::string rate_label(double gigabytes) { return format_rate(gigabytes * 1e9); }

std::string heat_map(const std::vector<records::ProbeResult>& pairs) {
  std::map<std::string, std::size_t> place;
  std::vector<std::string> names;
  for (const records::ProbeResult& pair : pairs) {
    if (place.try_emplace(pair.ends.at(0), names.size()).second) names.push_back(pair.ends.at(0));
  }
  const std::size_t side = std::min(names.size(), max_heat_cells);
  const auto cell_of = [&](const std::string& end) { return place[end] * side / names.size(); };
  std::map<std::pair<std::size_t, std::size_t>, const records::ProbeResult*> slowest;
  double fastest = 1e-12;
  for (const records::ProbeResult& pair : pairs) {
    const records::ProbeResult*& kept =
        slowest[{cell_of(pair.ends.at(0)), cell_of(pair.ends.at(1))}];
    if (!kept || pair.bandwidth_gbs < kept->bandwidth_gbs) kept = &pair;
    fastest = std::max(fastest, pair.bandwidth_gbs);
  }
  const double pitch = 400.0 / static_cast<double>(side);
  const auto at = [&](std::size_t cell) { return 90 + pitch * static_cast<double>(cell); };
  const auto colour = [](double share) {
    return fmt::format("hsl({:.0f} 75% {:.0f}%)", 15 + 35 * share, 18 + 70 * share * share);
  };
  std::string svg;
  for (const auto& [cell, pair] : slowest) {
    const double rate = pair->bandwidth_gbs;
    svg += fmt::format(
        "<rect class='heat' x='{0:.1f}' y='{1:.1f}' width='{2:.1f}' height='{2:.1f}' "
        "fill='{3}'><title>{4}</title></rect>",
        at(cell.second), at(cell.first), pitch * 0.96, colour(rate / fastest),
        escape_html(list_of(pair->ends, "to") + ": " + rate_label(rate)));
  }
  for (std::size_t i = 0; names.size() <= max_named_cells && i < names.size(); ++i) {
    svg += fmt::format(
        "<text x='85' y='{0:.1f}' dy='4' text-anchor='end'>{1}</text><text "
        "transform='translate({0:.1f} 85) rotate(-60)'>{1}</text>",
        at(i) + pitch / 2, escape_html(names[i]));
  }
  std::string legend;
  for (const double share : {1.0, 0.75, 0.5, 0.25})
    legend += fmt::format("<span><i style='border-top:10px solid {}'></i>{}</span> ", colour(share),
                          rate_label(share * fastest));
  return fmt::format("<svg role='img' viewBox='0 0 560 495'>{}</svg><p class='legend'>{}</p>", svg,
                     legend);
}

std::string probe_curves_figure(const std::vector<records::ProbeResult>& rows, bool latency) {
  std::map<std::string, PlotSeries> paths;
  for (const records::ProbeResult& row : rows) {
    const records::Summary& time = row.time_us;
    const double rate = row.bandwidth_gbs;
    const auto bytes = static_cast<double>(row.bytes);
    paths.try_emplace(row.path, PlotSeries{row.path})
        .first->second.points.push_back(
            latency ? PlotPoint{bytes, time.median, time.ci_low, time.ci_high}
                    : PlotPoint{bytes, rate, rate * time.median / time.ci_high,
                                rate * time.median / time.ci_low});
  }
  std::vector<PlotSeries> series;
  series.reserve(paths.size());
  for (const auto& entry : paths) series.push_back(entry.second);
  const PlotAxis size{"size", true, bytes_label, 2};
  const PlotAxis time{"half a round trip", true, format_microseconds};
  return html_figure(latency ? "Latency" : "Streaming bandwidth", rows.front().kind,
                     line_plot(series, size, latency ? time : PlotAxis{"", false, rate_label}));
}

}  // namespace

Section probe_section(const records::RecordedRun& run) {
  Section section;
  for (const records::FindingRecord& finding : run.all<records::FindingRecord>()) {
    std::vector<std::string> parts = finding.alternatives;
    parts.insert(parts.begin(), finding.part);
    section.verdicts.push_back(fmt::format("Slow {}: {}, by {} ({}).", finding.subject,
                                           list_of(parts, "or"), format_ratio(finding.slowdown),
                                           records::kind_names[finding.kind]));
  }
  if (section.verdicts.empty() && !run.timed<records::DiagnosisRecord>().empty())
    section.verdicts.push_back(fmt::format("The probe in {} found no slow part.", run.file));
  std::map<records::ProbeTest, std::vector<records::ProbeResult>> by_test;
  for (const records::ProbeResult& row : run.timed<records::ProbeResult>())
    by_test[row.test].push_back(row);
  TextTable loaded{{"under load", "median", "99th percentile"}};
  for (const auto& [test, rows] : by_test) {
    const records::Kind kind = rows.front().kind;
    if (test == records::ProbeTest::pair)
      section.figures += html_figure("Bandwidth from sender (row) to receiver (column)", kind,
                                     heat_map(rows), "Dark is slow.");
    if (test == records::ProbeTest::latency || test == records::ProbeTest::bandwidth)
      section.figures += probe_curves_figure(rows, test == records::ProbeTest::latency);
    if (test == records::ProbeTest::bisection)
      section.verdicts.push_back(
          fmt::format("Random pairings carry {} each way across the cut ({}).",
                      rate_label(rows.front().bisection_gbs), records::kind_names[kind]));
    if (test != records::ProbeTest::interference) continue;
    for (const records::ProbeResult& row : rows)
      loaded.push_back({row.background, format_microseconds(row.time_us.median),
                        format_microseconds(row.time_us.p99)});
    section.figures +=
        html_figure("An allreduce beside other traffic", kind, html_table(loaded, 1));
  }
  return section;
}

Section loads_section(const records::RecordedRun& run) {
  Section section;
  for (const records::LoadsRecord& record : run.all<records::LoadsRecord>()) {
    std::vector<double> loads(record.cable_percent.begin(), record.cable_percent.end());
    for (double& load : loads) load /= 100;
    std::string picture;
    std::string note;
    try {
      const topology::Fabric fabric = topology::load_fabric(record.fabric);
      if (loads.size() != fabric.cables().size()) fail("its file has changed");
      picture = topology::fabric_load_svg(fabric, loads);
    } catch (const InputError&) {
      note = "Not drawn: the fabric's file is not here, or has changed.";
    }
    section.figures += html_figure("Link load: " + record.title, record.kind, picture, note);
  }
  return section;
}

}  // namespace gradex::analyze
