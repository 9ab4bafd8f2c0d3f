#include "decision/from_results.hpp"

#include <cmath>
#include <map>

#include "core/text.hpp"
#include "decision/forecast_records.hpp"
#include "model/step_forecast.hpp"

namespace gradex {
namespace {

Record conditions_of(const Record& row) {
  Record conditions{{"kind", row.at("kind")},
                    {"oversubscribed", row.value("oversubscribed", false)}};
  if (row.contains("nodes")) conditions["nodes"] = row.at("nodes");
  return conditions;
}

Candidate candidate_of_step(const Record& row) {
  const Summary time = summary_from(row);
  if (!(time.median > 0)) fail("the time is not above 0");
  Candidate candidate{.kind = row.at("kind"),
                      .algorithm = row.at("algorithm"),
                      .ranks = row.at("ranks"),
                      .step = time.median / 1e6,
                      .compute = row.at("compute_us").get<double>() / 1e6,
                      .exchange = row.value("exchange_us", 0.0) / 1e6,
                      .samples = row.value("samples_per_s", 0.0) * time.mean / 1e6,
                      .noise = {time.ci_low / 1e6, time.ci_high / 1e6},
                      .workload = conditions_of(row)};
  for (const char* key : {"model", "parameters", "layout", "batch", "microbatches", "scale",
                          "dtype", "work_us", "compute_kind", "stragglers"})
    candidate.workload[key] = row.value(key, Record{});
  for (const char* key : {"fabric", "mapping", "nodes", "bucket_cap_bytes"}) {
    if (row.contains(key)) candidate.details[key] = row.at(key);
  }
  return candidate;
}

/// One algorithm's seconds by bytes: the interval's low end, the median and its high end.
using Curves = std::array<std::map<double, double>, 3>;

using RepeatsBySize = std::map<double, std::vector<Summary>>;

/// Of repeated tests, the middle one and the range of all.
Curves curves_from(const RepeatsBySize& sizes) {
  Curves curves;
  for (const auto& [bytes, repeats] : sizes) {
    std::vector<double> medians;
    double low = HUGE_VAL;
    double high = 0;
    for (const Summary& time : repeats) {
      medians.push_back(time.median);
      low = std::min(low, time.ci_low);
      high = std::max(high, time.ci_high);
    }
    curves[0][bytes] = low / 1e6;
    curves[1][bytes] = summarize(medians).median / 1e6;
    curves[2][bytes] = high / 1e6;
  }
  return curves;
}

/// Of imported rows, which may mix data types and buffer locations in one file.
std::string variant_of(const Record& row) {
  if (row.at("kind") != "imported") return "";
  const std::string location = row.value("buffer_location", "");
  return row.value("dtype", "") + (location.empty() ? "" : " in " + location + " memory");
}

struct Sweeps {
  void add(const Record& row) {
    if (ranks != 0 && row.at("ranks") != ranks)
      fail("this is on {} ranks and earlier rows on {}; give a file of one size of job",
           row.at("ranks").dump(), ranks);
    ranks = row.at("ranks");
    conditions = conditions_of(row);
    by_algorithm[row.at("algorithm")][row.at("bytes")].push_back(summary_from(row));
  }

  int ranks = 0;
  Record conditions = Record::object();
  std::map<std::string, RepeatsBySize> by_algorithm;
};

Candidate candidate_of_sweeps(const Sweeps& sweeps, const Workload& workload, double error) {
  if (!workload.layout.is_plain())
    fail(
        "a sweep of allreduces speaks only for the data layout; measure this one with 'gradex "
        "step'");
  const std::vector<Program> stages = stage_programs(workload, workload.bucket_bytes());
  const auto bytes_of = [&](const StepMessage& message) {
    return static_cast<double>(message.count * size_of(workload.type));
  };
  std::optional<Candidate> best;
  double longest = 0;
  for (const StepMessage& message : stages.front().messages)
    longest = std::max(longest, bytes_of(message));
  for (const auto& [algorithm, sizes] : sweeps.by_algorithm) {
    const Curves curves = curves_from(sizes);
    const double largest = curves[1].rbegin()->first;
    if (largest < MiB) continue;
    // Where the log has no interval, or stops short of the buckets, the error stands in for one.
    const bool vague = largest < longest || !sizes.rbegin()->second.front().is_confident();
    const auto seconds = [&](int which, double pace) {
      const double factor = std::max(1 + (vague ? error : 0) * (which - 1), 0.0);
      return step_time(stages, pace, [&](const StepMessage& message) {
        return factor * interpolate(curves[which], bytes_of(message));
      });
    };
    if (best && seconds(1, 1) >= best->step) continue;
    best = {.kind = "predicted",
            .algorithm = algorithm,
            .ranks = sweeps.ranks,
            .step = seconds(1, 1),
            .compute = workload.compute.count(),
            .exchange = seconds(1, 0),
            .samples = static_cast<double>(workload.batch) * workload.microbatches * sweeps.ranks,
            .noise = {seconds(0, 1), seconds(2, 1)},
            .workload = workload_labels(workload),
            .details = {{"method", "interpolated"},
                        {"extrapolated_from",
                         fmt::format("{} allreduces of up to {}",
                                     sweeps.conditions.at("kind").get<std::string>(),
                                     format_size(static_cast<std::size_t>(largest)))}}};
    if (largest < longest) {
      best->cautions = {
          fmt::format("A sweep that ends at {} is stretched in proportion to buckets of up to {}.",
                      format_size(static_cast<std::size_t>(largest)),
                      format_size(static_cast<std::size_t>(longest)))};
    }
  }
  if (!best)
    fail(
        "it has no steps, and no allreduce of 1 MiB or more; measure with 'gradex step' or a "
        "longer sweep");
  best->workload.update({{"dtype", data_type_names[workload.type]},
                         {"work_us", rounded(1e6 * workload.compute.count())}});
  best->workload.update({{"emulated", sweeps.conditions.at("kind") == "emulated"},
                         {"oversubscribed", sweeps.conditions.at("oversubscribed")}});
  best->workload["source"] = "a sweep's times";
  if (sweeps.conditions.contains("nodes")) best->workload["nodes"] = sweeps.conditions.at("nodes");
  return *best;
}

bool is_timed_allreduce(const Record& row) {
  return row.at("record") == "result" && row.at("status") == "ok" &&
         row.at("collective") == "allreduce" && row.value("dedicated_servers", 0) == 0;
}

bool is_sum(const Record& row) { return row.value("operation", "sum") == "sum"; }

/// Uses one variant: that of the workload's data type, or else f32, or else the first by name.
Candidate candidate_of_allreduces(const ResultFile& file, double error,
                                  const std::function<Workload(int ranks)>& workload_on) {
  std::map<std::string, Sweeps> variants;
  file.for_each([&](const Record& row, const Record& /*run*/) {
    if (is_timed_allreduce(row) && is_sum(row)) variants[variant_of(row)].add(row);
  });
  return blame(file.name(), [&] {
    if (variants.empty())
      fail("it has no steps and no allreduces that gave right sums; measure with 'gradex step'");
    auto chosen = variants.begin();
    for (const std::string_view type :
         {std::string_view{"f32"}, data_type_names[workload_on(chosen->second.ranks).type]}) {
      const auto found = variants.lower_bound(std::string{type});
      if (found != variants.end() && found->first.starts_with(type)) chosen = found;
    }
    Candidate best = candidate_of_sweeps(chosen->second, workload_on(chosen->second.ranks), error);
    if (variants.size() > 1)
      best.cautions.push_back(fmt::format("Of the allreduces in {}, only those of {} are used.",
                                          file.name(), chosen->first));
    return best;
  });
}

Candidate fastest_in(const ResultFile& file, double error,
                     const std::function<Workload(int ranks)>& workload_on) {
  std::optional<Candidate> best;
  file.for_each([&](const Record& row, const Record& /*run*/) {
    if (row.value("status", "") == "failed" && row.at("record") != "end" &&
        row.value("kind", "") != "imported")
      fail("the run gave a wrong result, so its times prove nothing");
    if (row.at("record") != "step" || row.at("status") != "ok" ||
        row.value("dedicated_servers", 0) > 0)
      return;
    const Candidate step = candidate_of_step(row);
    if (best && (step.workload != best->workload || step.ranks != best->ranks))
      fail("this step is of another workload than earlier ones; give a file of one");
    if (!best || step.step < best->step) best = step;
  });
  return best ? *best : candidate_of_allreduces(file, error, workload_on);
}

}  // namespace

Candidate best_in_results(const ResultFile& file, double error,
                          const std::function<Workload(int ranks)>& workload_on) {
  Candidate best = fastest_in(file, error, workload_on);
  int failed = 0;
  int not_sums = 0;
  file.for_each([&](const Record& row, const Record& /*run*/) {
    failed += row.at("record") == "result" && row.at("status") == "failed" ? 1 : 0;
    not_sums += is_timed_allreduce(row) && !is_sum(row) ? 1 : 0;
    if (outran_its_machine(row))
      best.cautions.push_back(
          fmt::format("The times in {} are too long, since its machine could not carry the links' "
                      "rate; emulate a lower bw=.",
                      file.name()));
  });
  if (failed > 0)
    best.cautions.push_back(
        fmt::format("{} has {} that failed the tool's validation, which the comparison leaves out.",
                    file.name(), counted(failed, "row")));
  if (not_sums > 0)
    best.cautions.push_back(
        fmt::format("{} has {} of reductions other than a sum, which the comparison leaves out.",
                    file.name(), counted(not_sums, "row")));
  return best;
}

}  // namespace gradex
