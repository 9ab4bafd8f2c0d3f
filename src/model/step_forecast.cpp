#include "model/step_forecast.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "reduce/data_type.hpp"
#include "workload/teams.hpp"

namespace gradex {
namespace {

/// A kind of message with more sizes than this is timed at so many, and interpolated.
constexpr int most_timed_sizes = 4;

std::vector<double> sizes_to_time(const std::map<double, int>& counts) {
  std::vector<double> sizes;
  const double least = std::max(counts.begin()->first, 1.0);
  const double ratio = std::max(counts.rbegin()->first, 1.0) / least;
  if (counts.size() <= most_timed_sizes) {
    for (const auto& entry : counts) sizes.push_back(entry.first);
  } else {
    for (int i = 0; i < most_timed_sizes; ++i)
      sizes.push_back(least * std::pow(ratio, i / (most_timed_sizes - 1.0)));
  }
  return sizes;
}

/// Every stage passing on at once.
std::vector<Party> handover_parties(const LayoutMap& map, const Layout& layout, Stream stream) {
  std::vector<Party> parties;
  for (int rank = 0; rank < layout.ranks(); ++rank) {
    const int stage = map.coordinate(rank, Axis::pipeline) + (stream == Stream::to_next ? 1 : -1);
    if (stage < 0 || stage == layout[Axis::pipeline]) continue;
    parties.push_back(one_message(rank, map.moved(rank, Axis::pipeline, stage)));
  }
  return parties;
}

/// Each team with its own groups and grid, as `step` has them.
std::vector<std::pair<std::vector<int>, Request>> team_requests(const Scenario& scenario,
                                                                const LayoutMap& map, Stream stream,
                                                                Collective collective) {
  std::vector<std::pair<std::vector<int>, Request>> teams;
  std::vector<bool> seated(scenario.ranks());
  for (int rank = 0; rank < scenario.ranks(); ++rank) {
    if (seated[rank]) continue;
    std::vector<int> members = map.team(rank, stream);
    if (std::ssize(members) == scenario.ranks()) {
      std::sort(members.begin(), members.end());
      return {{members, scenario.request(collective)}};
    }
    for (const int member : members) seated[member] = true;
    Request request{collective, scenario.groups.among(members), 0, scenario.options.servers};
    if (scenario.grid) request.grid = map.team_grid(members);
    teams.emplace_back(std::move(members), std::move(request));
  }
  return teams;
}

void add_strain(Strain& total, const Strain& one, double buffers, double messages) {
  total.link_busy.resize(one.link_busy.size());
  for (std::size_t link = 0; link < one.link_busy.size(); ++link)
    total.link_busy[link] += buffers * one.link_busy[link];
  total.copying += buffers * one.copying;
  total.summing += buffers * one.summing;
  total.latency += messages * one.latency;
}

}  // namespace

double interpolate(const std::map<double, double>& seconds_by_bytes, double bytes) {
  auto above = seconds_by_bytes.lower_bound(bytes);
  if (above == seconds_by_bytes.begin()) return above->second;
  const auto below = std::prev(above);
  if (above == seconds_by_bytes.end()) return below->second * bytes / std::max(below->first, 1.0);
  return std::lerp(below->second, above->second,
                   (bytes - below->first) / (above->first - below->first));
}

std::vector<Program> stage_programs(const Workload& workload, std::size_t bucket_bytes) {
  std::vector<Program> stages;
  stages.reserve(workload.layout[Axis::pipeline]);
  for (int stage = 0; stage < workload.layout[Axis::pipeline]; ++stage)
    stages.push_back(step_program(workload, stage, bucket_bytes));
  return stages;
}

StepForecast::StepForecast(const Scenario& scenario, const Workload& workload,
                           const std::vector<Program>& stages, const std::string& algorithm,
                           const Costs& costs)
    : stages_{stages}, element_bytes_{static_cast<double>(size_of(workload.type))} {
  const Request whole = scenario.request(workload.layout.sharded ? Collective::reduce_scatter
                                                                 : Collective::allreduce);
  const Algorithm& named = scenario.resolve(algorithm, whole, 0);
  if (!make_problem(named, {whole.collective, whole.groups, 0, whole.servers}).servers.empty())
    fail<Unsupported>(
        "dedicated servers leave fewer workers; predict their allreduce without --model");
  chosen = named.name;
  std::map<Kind, std::map<double, int>> counts;  // The most that a stage has of each size.
  for (const Program& program : stages) {
    std::map<std::pair<Kind, double>, int> own;
    for (const StepMessage& message : program.messages) {
      if (is_pipeline(message.stream) && !is_outgoing(message.stream)) continue;
      const Kind kind{message.stream, message.collective};
      const double bytes = static_cast<double>(message.count) * element_bytes_;
      counts[kind][bytes] = std::max(counts[kind][bytes], ++own[{kind, bytes}]);
    }
  }
  for (const auto& [kind, sizes] : counts)
    time_kind(scenario, workload, kind, sizes, algorithm, costs);
}

void StepForecast::time_kind(const Scenario& scenario, const Workload& workload, const Kind& kind,
                             const std::map<double, int>& counts, const std::string& algorithm,
                             const Costs& costs) {
  const Stream stream = kind.first;
  const LayoutMap map{workload.layout, scenario.grid.value_or(Grid{{scenario.ranks()}})};
  const auto teams = is_pipeline(stream)
                         ? decltype(team_requests(scenario, map, stream, kind.second)){}
                         : team_requests(scenario, map, stream, kind.second);
  const std::string asked =
      kind.second == Collective::alltoall ? std::string{auto_name} : algorithm;
  const Algorithm* planned = nullptr;
  std::optional<Forecast> forecast;
  if (teams.empty()) forecast = scenario.forecast(handover_parties(map, workload.layout, stream));
  for (const double bytes : sizes_to_time(counts)) {
    const Algorithm* wanted = teams.empty() ? nullptr
                                            : &scenario.resolve(asked, teams.front().second,
                                                                static_cast<std::size_t>(bytes));
    if (std::exchange(planned, wanted) != wanted) {
      std::vector<Party> parties;
      parties.reserve(teams.size());
      for (const auto& [members, request] : teams)
        parties.push_back(party_of(*wanted, make_problem(*wanted, request), members));
      forecast = scenario.forecast(std::move(parties));
    }
    const Estimate estimate = forecast->time(bytes, scenario.segment_bytes(*forecast), costs);
    seconds_[kind][bytes] = estimate.seconds;
    if (estimate.method >= method && !estimate.note.empty()) note = estimate.note;
    method = std::max(method, estimate.method);
  }
  if (counts.size() > most_timed_sizes && method == Method::simulated) {
    method = Method::extrapolated;
    note = fmt::format("{} of {} message sizes", most_timed_sizes, counts.size());
  }
  double bytes = 0;
  double messages = 0;
  for (const auto& [size, count] : counts) {
    bytes += size * count;
    messages += count;
  }
  add_strain(strain, forecast->strain(1, costs), bytes, messages);
  if (!planned || kind.second == Collective::alltoall || bytes <= longest_sums_) return;
  longest_sums_ = bytes;
  chosen = planned->name;
}

double StepForecast::time(double pace, double message_factor) const {
  return step_time(stages_, pace, [&](const StepMessage& message) {
    return message_factor * interpolate(seconds_.at({message.stream, message.collective}),
                                        static_cast<double>(message.count) * element_bytes_);
  });
}

}  // namespace gradex
