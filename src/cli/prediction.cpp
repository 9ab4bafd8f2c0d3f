#include "cli/prediction.hpp"

#include <algorithm>

#include "cli/workload_flags.hpp"
#include "core/text.hpp"
#include "decision/forecast_records.hpp"
#include "model/collective_forecast.hpp"
#include "referee/brief.hpp"
#include "results/prediction_text.hpp"
#include "results/result.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

/// Times this close are a tie.
constexpr double predicted_tie = 0.01;
constexpr int most_simgrid_ranks = 4096;

/// Sorts the rows of one size, the fastest first, and gives them their standing.
void rank_predictions(std::vector<Record>& rows) {
  const auto order = [](const Record& row) {
    return std::tuple{row.at("status") != "ok", row.value("dedicated_servers", 0),
                      row.value(time_key(row), 0.0)};
  };
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const Record& a, const Record& b) { return order(a) < order(b); });
  const auto rivals = std::partition_point(rows.begin(), rows.end(), [&](const Record& row) {
    return !std::get<0>(order(row)) && std::get<1>(order(row)) == std::get<1>(order(rows.front()));
  });
  const double limit = std::get<2>(order(rows.front())) * (1 + predicted_tie);
  const auto leaders = std::partition_point(
      rows.begin(), rivals, [&](const Record& row) { return std::get<2>(order(row)) <= limit; });
  for (auto row = rows.begin(); rivals - rows.begin() > 1 && row != rivals; ++row)
    (*row)["standing"] = "behind";
  for (auto row = rows.begin(); rivals - rows.begin() > 1 && row != leaders; ++row)
    (*row)["standing"] = leaders - rows.begin() > 1 ? "tie" : "winner";
}

void note_method(Record& row, Method method, const std::string& note) {
  row["method"] = method_names[method];
  if (!note.empty()) row["extrapolated_from"] = note;
}

/// One algorithm at every size.
class SweepPredictor {
 public:
  SweepPredictor(const Prediction& asked, std::string algorithm)
      : asked_{asked},
        scenario_{asked.scenario},
        costs_{asked.costs()},
        algorithm_{std::move(algorithm)},
        forecast_{
            scenario_,
            scenario_.args(asked.sweep.collective, asked.sweep.type, algorithm_, asked.sweep.root),
            costs_} {}

  Record at(std::size_t bytes) {
    Record row{{"record", "result"},
               {"kind", "predicted"},
               {"collective", collective_names[asked_.sweep.collective]},
               {"algorithm", algorithm_},
               {"bytes", bytes},
               {"dtype", data_type_names[asked_.sweep.type]},
               {"status", "ok"}};
    row.update(scenario_keys(scenario_));
    try {
      fill_in(row, bytes);
    } catch (const Unsupported& reason) {
      if (!asked_.sweep.skip_unsupported)
        fail("{} cannot be predicted: {}", algorithm_, reason.what());
      row.update({{"status", "skipped"}, {"reason", reason.what()}});
    }
    return row;
  }

  Strain last_strain;

 private:
  void fill_in(Record& row, std::size_t whole_bytes) {
    forecast_.plan(whole_bytes);
    const PlanChoice& choice = forecast_.choice();
    const auto bytes = static_cast<double>(whole_bytes);
    const Estimate estimate = asked_.by_simgrid ? refereed(bytes) : forecast_.time();
    last_strain = forecast_.unit_strain().at_size(bytes);
    const Result rates{.collective = asked_.sweep.collective,
                       .ranks = scenario_.ranks(),
                       .bytes = whole_bytes,
                       .dedicated_servers = static_cast<int>(choice.problem.servers.size()),
                       .time_us = {.median = 1e6 * estimate.seconds}};
    row.update(
        {{"time_us", rounded(1e6 * estimate.seconds)},
         {"algbw_gbs", rounded(rates.algbw_gbs())},
         {"busbw_gbs", rounded(rates.busbw_gbs())},
         {"lower_bound_us", rounded(1e6 * scenario_.lower_bound(choice.problem, bytes, costs_))},
         {"schedule_bound_us", rounded(1e6 * last_strain.busiest())},
         {"workers", rates.workers()},
         {"dedicated_servers", rates.dedicated_servers},
         {"groups", choice.problem.groups.count()},
         {"segments", forecast_.pipelining().segments},
         {"engine", asked_.by_simgrid ? "simgrid" : "flow"}});
    row.update(strain_keys(last_strain, scenario_.fabric, costs_));
    note_method(row, estimate.method, estimate.note);
    if (choice.algorithm->name != algorithm_) row["chosen"] = choice.algorithm->name;
    if (!choice.note.empty()) row["note"] = choice.note;
  }

  Estimate refereed(double bytes) const {
    if (scenario_.ranks() > most_simgrid_ranks)
      fail("SimGrid takes at most {} ranks here; use --engine flow", most_simgrid_ranks);
    const Pipelining cut = forecast_.pipelining();
    return {simgrid_time({scenario_.fabric.spec(), costs_.link_slowness, bytes,
                          narrow<int>(cut.segments), narrow<int>(cut.in_flight),
                          scenario_.endpoints, forecast_.schedules()})};
  }

  const Prediction& asked_;
  const Scenario& scenario_;
  Costs costs_;
  std::string algorithm_;
  CollectiveForecast forecast_;
};

Record predicted_step(const Prediction& asked, const Workload& workload,
                      const std::vector<Program>& stages, const std::string& algorithm,
                      Strain& strain) {
  Record row{{"record", "step"},
             {"kind", "predicted"},
             {"algorithm", algorithm},
             {"dtype", data_type_names[workload.type]},
             {"status", "ok"}};
  row.update(scenario_keys(asked.scenario));
  row.update(workload_labels(workload));
  try {
    const StepForecast step{asked.scenario, workload, stages, algorithm, asked.costs()};
    const double seconds = std::max(step.time(), 1e-12);
    const double compute = step.time(1, 0);
    row.update(
        {{"step_us", rounded(1e6 * seconds)},
         {"compute_us", rounded(1e6 * compute)},
         {"exchange_us", rounded(1e6 * step.time(0))},
         {"exposed_us", rounded(1e6 * (seconds - compute))},
         {"work_us", rounded(1e6 * workload.compute.count())},
         {"scaling_efficiency", rounded(workload.compute.count() / seconds)},
         {"samples_per_s", rounded(static_cast<double>(workload.batch) * workload.microbatches *
                                   workload.layout.replicas() / seconds)},
         {"schedule_bound_us", rounded(1e6 * std::max(compute, step.strain.busiest()))}});
    row.update(strain_keys(step.strain, asked.scenario.fabric, asked.costs()));
    note_method(row, step.method, step.note);
    if (step.chosen != algorithm) row["chosen"] = step.chosen;
    strain = step.strain;
  } catch (const Unsupported& reason) {
    if (!asked.sweep.skip_unsupported) fail("{} cannot be predicted: {}", algorithm, reason.what());
    row.update({{"status", "skipped"}, {"reason", reason.what()}});
  }
  return row;
}

/// Of the fastest algorithm, in the last comparison.
void add_loads(Predicted& predicted, const Fabric& fabric, const std::vector<Record>& last,
               const std::map<std::string, Strain>& strains) {
  const std::string best = last.front().at("algorithm");
  if (const auto loads = loads_record(fabric, strains.at(best), best))
    predicted.records.push_back(*loads);
}

}  // namespace

Predicted predict_sweep(const Prediction& asked) {
  const std::vector<std::size_t> sizes = usable_sizes(asked.sweep, asked.scenario.ranks());
  std::vector<std::vector<Record>> by_size(sizes.size());
  std::map<std::string, Strain> strains;
  for (const std::string& algorithm : asked.sweep.algorithms) {
    SweepPredictor predictor{asked, algorithm};
    for (std::size_t i = 0; i < sizes.size(); ++i) by_size[i].push_back(predictor.at(sizes[i]));
    strains[algorithm] = predictor.last_strain;
  }
  Predicted predicted;
  for (std::vector<Record>& rows : by_size) {
    rank_predictions(rows);
    predicted.records.insert(predicted.records.end(), rows.begin(), rows.end());
  }
  predicted.text = predicted_sweep_table(predicted.records);
  add_loads(predicted, asked.scenario.fabric, by_size.back(), strains);
  return predicted;
}

Predicted predict_steps(const Prediction& asked) {
  const Arguments& arguments = asked.arguments;
  const Workload workload = make_workload(step_request(arguments), asked.scenario.ranks());
  std::vector<std::size_t> caps = bucket_sizes(arguments);
  if (caps.empty()) caps.push_back(workload.bucket_bytes());
  Predicted predicted;
  std::map<std::string, Strain> strains;
  std::vector<Record> rows;
  for (const std::size_t cap : caps) {
    const std::vector<Program> stages = stage_programs(workload, cap);
    rows.clear();
    for (const std::string& algorithm : asked.sweep.algorithms)
      rows.emplace_back(predicted_step(asked, workload, stages, algorithm,
                                       strains[algorithm]))["bucket_cap_bytes"] = cap;
    rank_predictions(rows);
    predicted.records.insert(predicted.records.end(), rows.begin(), rows.end());
  }
  predicted.text =
      wrap_text(fmt::format("{}: {} parameters, {} on the wire; {}. Compute is {} a step ({}).",
                            workload.model.name, with_thousands(workload.model.parameters()),
                            data_type_names[workload.type], workload.layout.text(),
                            format_time(workload.compute), workload.compute_basis),
                page_width) +
      "\n" + predicted_step_table(predicted.records);
  add_loads(predicted, asked.scenario.fabric, rows, strains);
  return predicted;
}

}  // namespace gradex
