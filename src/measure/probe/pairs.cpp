#include <map>
#include <set>

#include "measure/probe/diagnosis.hpp"
#include "measure/probe/probe_context.hpp"
#include "measure/probe/rounds.hpp"

namespace gradex::measure {
namespace {

constexpr int pair_samples = 9;
/// Emulated links are slow and steady, so they get fewer samples.
constexpr int emulated_pair_samples = 2;

class PairSurvey {
 public:
  explicit PairSurvey(ProbeContext& context)
      : context_{context},
        options_{context.options},
        samples_{static_cast<std::size_t>(options_.iterations.value_or(
            context.placement.emulation ? emulated_pair_samples : pair_samples))} {}

  std::vector<records::Record> run() {
    const int ends = context_.topology.ends();
    const std::vector<Flow> pairs = choose_pairs(ends, options_.all_pairs_up_to, options_.seed);
    const auto rounds = conflict_free_rounds(context_.topology, pairs);
    time_rounds(rounds, "pairs, round");
    const std::string skip_reason = reason_to_skip_diagnosis();
    if (skip_reason.empty()) time_suspects_again();
    if (!context_.job.writes_output()) return {};

    const std::vector<FlowTime> times = flow_times();
    std::vector<records::Record> records = pair_records(
        skip_reason.empty() ? slowdowns(context_.topology, times, options_.least_slowdown)
                            : std::vector<double>(times.size()));
    auto search = context_.job.new_row<records::DiagnosisRecord>();
    search.rounds = rounds.size();
    search.sampled = 2 * pairs.size() < static_cast<std::size_t>(ends) * (ends - 1);
    if (skip_reason.empty()) {
      const std::vector<Finding> findings =
          diagnose(context_.topology, times, options_.least_slowdown);
      for (const Finding& finding : findings) records.emplace_back(finding_record(finding));
      search.least_slowdown = options_.least_slowdown;
      search.findings = findings.size();
    } else {
      search.skip(skip_reason);
    }
    records.emplace_back(search);
    return records;
  }

 private:
  std::string reason_to_skip_diagnosis() const {
    if (context_.topology.ends() < 3)
      return "there is only one pair, so nothing to compare it with";
    const auto& emulation = context_.placement.emulation;
    if (emulation)
      return emulation->sustains_rate() ? "" : "this machine cannot carry the links' rate";
    return context_.world.oversubscribed()
               ? "ranks share CPU cores, which would look like a slow network"
               : "";
  }

  void time_rounds(const std::vector<std::vector<Flow>>& rounds, std::string_view what) {
    for (std::size_t i = 0; i < rounds.size(); ++i) {
      context_.show_progress(what, i, rounds.size());
      std::vector<Flow> flows = rounds[i];
      time_concurrently(flows);
      for (Flow& flow : flows) flow = flow.reversed();
      time_concurrently(flows);
    }
  }

  /// The faster of two timings of a flow is kept, since a fault slows both and noise only one.
  void time_concurrently(std::span<const Flow> flows) {
    std::vector<double> times(flows.size() * samples_);
    context_.timer.clear_received();
    for (std::size_t i = 0; i < flows.size(); ++i) {
      const int to = context_.peer_at(flows[i].from == context_.own_end() ? flows[i].to : -1);
      const int from = context_.peer_at(flows[i].to == context_.own_end() ? flows[i].from : -1);
      if (to < 0 && from < 0) continue;
      context_.timer.stream(to, from, options_.flow_bytes);
      for (std::size_t sample = 0; sample < samples_; ++sample)
        times[i * samples_ + sample] =
            1e6 * context_.timer.stream(to, from, options_.flow_bytes).count();
    }
    context_.world.max_over_ranks(times);
    context_.timer.require_intact();
    for (std::size_t i = 0; i < flows.size(); ++i) {
      const auto own = std::span{times}.subspan(i * samples_, samples_);
      const records::Summary time = records::summarize({own.begin(), own.end()});
      records::Summary& kept = times_.try_emplace({flows[i].from, flows[i].to}, time).first->second;
      if (time.median < kept.median) kept = time;
    }
  }

  /// Flows of a round may share a link on a real network, so each suspect is then timed alone.
  void time_suspects_again() {
    const std::vector<FlowTime> times = flow_times();
    const std::vector<double> factors =
        slowdowns(context_.topology, times, options_.least_slowdown);
    std::set<std::pair<int, int>> seen;
    std::vector<Flow> suspects;
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (factors[i] > 0 && seen.insert(std::minmax(times[i].flow.from, times[i].flow.to)).second)
        suspects.push_back(times[i].flow);
    }
    std::vector<std::vector<Flow>> rounds;
    if (context_.placement.emulation) {
      rounds = conflict_free_rounds(context_.topology, suspects);
    } else {
      for (const Flow pair : suspects) rounds.push_back({pair});
    }
    time_rounds(rounds, "slow pairs again, round");
  }

  std::vector<FlowTime> flow_times() const {
    std::vector<FlowTime> times;
    times.reserve(times_.size());
    for (const auto& [ends, time] : times_)
      times.push_back({{ends.first, ends.second}, time.median, time.ci_low});
    return times;
  }

  std::vector<records::Record> pair_records(const std::vector<double>& factors) const {
    std::vector<records::Record> records;
    for (const auto& [ends, time] : times_) {
      const double factor = factors[records.size()];
      records::ProbeResult row =
          context_.row(records::ProbeTest::pair, options_.flow_bytes, time, context_.flow_bytes());
      row.ends = {context_.topology.name(ends.first), context_.topology.name(ends.second)};
      if (factor > 0) row.slowdown = factor;
      records.emplace_back(row);
    }
    return records;
  }

  records::FindingRecord finding_record(const Finding& finding) const {
    static const std::map<std::string, std::string> advice{
        {"host", "Check its adapter, PCIe slot, own cable and load, or leave it out."},
        {"link", "Check the negotiated speed and the error counters of the ports."},
        {"rank", "Check its core's clock and what else runs there."}};
    records::FindingRecord record{
        .kind = context_.job.kind(),
        .ranks = context_.world.size(),
        .nodes = context_.world.nodes().count(),
        .subject = finding.subject,
        .part = finding.part,
        .direction = finding.direction.empty() ? "both" : finding.direction,
        .advice = advice.at(finding.subject),
        .slowdown = finding.slowdown,
        .flows = finding.flows,
        .alternatives = finding.alternatives};
    for (const int end : finding.ends)
      record.hosts.push_back(context_.hosts[context_.ends.members(end).front()]);
    if (context_.topology.is_of_ranks()) record.rank = finding.ends.front();
    return record;
  }

  ProbeContext& context_;
  const ProbeOptions& options_;
  std::size_t samples_;
  std::map<std::pair<int, int>, records::Summary> times_;  ///< Keyed by sender and receiver.
};

}  // namespace

std::vector<records::Record> probe_pairs(ProbeContext& context) {
  return PairSurvey{context}.run();
}

}  // namespace gradex::measure
