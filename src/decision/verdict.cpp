#include "decision/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "core/errors.hpp"

namespace gradex {
namespace {

constexpr double hours_a_year = 8766;

void require_comparable(const std::vector<Candidate>& candidates) {
  const Candidate& first = candidates.front();
  for (const Candidate& other : candidates) {
    const auto refuse = [&](std::string_view what, const Record& theirs, const Record& ours,
                            std::string_view remedy) {
      if (theirs != ours)
        fail("{} and {} are not comparable: {} is {} for one and {} for the other; {}", first.name,
             other.name, what, theirs.dump(), ours.dump(), remedy);
    };
    refuse("the kind of time", first.kind, other.kind,
           "calibrate on the measurements and predict both");
    refuse("the number of ranks", first.ranks, other.ranks,
           "use fabrics or runs of one size, or --ranks N for a part of each");
    for (const auto& entry : first.workload.items())
      refuse(entry.key(), entry.value(), other.workload.value(entry.key(), entry.value()),
             entry.key() == "source" ? "calibrate on the measurements and predict both"
                                     : "run both alike");
  }
}

class Ranking {
 public:
  Ranking(std::vector<Candidate> candidates, const Economics& economics)
      : all_{std::move(candidates)},
        economics_{economics},
        priced_{std::all_of(all_.begin(), all_.end(),
                            [](const Candidate& each) { return each.cost.has_value(); })} {
    std::stable_sort(all_.begin(), all_.end(), [&](const Candidate& a, const Candidate& b) {
      return weight(a) * a.step < weight(b) * b.step;
    });
  }

  std::vector<Record> records() const {
    std::vector<Record> records;
    for (const Candidate& candidate : all_) records.push_back(record_of(candidate));
    const auto point = [](std::optional<double> Candidate::*step) {
      return [step](const Candidate& each) {
        return each.*step ? std::optional{StepRange{*(each.*step), *(each.*step)}} : std::nullopt;
      };
    };
    const Candidate& fastest =
        *std::min_element(all_.begin(), all_.end(),
                          [](const Candidate& a, const Candidate& b) { return a.step < b.step; });
    Record verdict{
        {"record", "verdict"},
        {"kind", all_.front().kind},
        {"by", priced_ ? "throughput per cost" : "step time"},
        {"winners", names_where([&](const Candidate& each) { return !beats(all_.front(), each); })},
        {"fastest",
         names_where([&](const Candidate& each) { return each.noise.low <= fastest.noise.high; })},
        {"bandwidth_equal", is_equal(&Candidate::injection, 0.01)},
        {"cost_equal", is_equal(&Candidate::cost, 0.05)},
        {"survives_routing", survives(point(&Candidate::other_routing))},
        {"survives_error", survives([](const Candidate& each) { return each.under_error; })},
        {"survives_failures", survives(point(&Candidate::with_failures))},
        {"ranks", all_.front().ranks}};
    verdict.update(all_.front().workload);
    std::set<std::string> cautions;
    for (const Candidate& candidate : all_)
      cautions.insert(candidate.cautions.begin(), candidate.cautions.end());
    verdict["cautions"] = cautions;
    if (priced_)
      verdict.update({{"currency", economics_.currency},
                      {"accelerator_price", *economics_.accelerator_price},
                      {"years", economics_.years}});
    records.push_back(std::move(verdict));
    return records;
  }

 private:
  double total_cost(const Candidate& candidate) const {
    const double watts =
        candidate.watts.value_or(0) + economics_.accelerator_watts * candidate.ranks;
    return *candidate.cost + *economics_.accelerator_price * candidate.ranks +
           watts / 1e3 * hours_a_year * economics_.years * economics_.energy_price;
  }

  /// A candidate is as bad as its step times this.
  double weight(const Candidate& candidate) const { return priced_ ? total_cost(candidate) : 1; }
  bool beats(const Candidate& a, const Candidate& b) const {
    return weight(a) * a.noise.high * (1 + 1e-9) < weight(b) * b.noise.low;
  }

  Record names_where(const std::function<bool(const Candidate&)>& wanted) const {
    Record names = Record::array();
    for (const Candidate& candidate : all_) {
      if (wanted(candidate)) names.push_back(candidate.name);
    }
    return names;
  }

  Record is_equal(std::optional<double> Candidate::*figure, double within) const {
    const auto [least, most] = std::minmax_element(
        all_.begin(), all_.end(),
        [&](const Candidate& a, const Candidate& b) { return a.*figure < b.*figure; });
    return (*least).*figure ? Record(*((*most).*figure) <= *((*least).*figure) * (1 + within))
                            : Record{};
  }

  /// "ranking" if nobody overtakes anybody, "winner" if nobody overtakes a winner, else "neither".
  /// A candidate that a change does not apply to keeps its step.
  Record survives(const std::function<std::optional<StepRange>(const Candidate&)>& changed) const {
    if (names_where([&](const Candidate& each) { return changed(each).has_value(); }).empty())
      return {};
    const auto range = [&](const Candidate& each) {
      return changed(each).value_or(StepRange{each.step, each.step});
    };
    std::string what = "ranking";
    for (const Candidate& a : all_) {
      for (const Candidate& b : all_) {
        if (!beats(a, b) || weight(a) * range(a).high <= weight(b) * range(b).low * (1 + 1e-6))
          continue;
        if (!beats(all_.front(), a)) return "neither";
        what = "winner";
      }
    }
    return what;
  }

  std::string standing_of(const Candidate& candidate) const {
    if (beats(all_.front(), candidate)) return "behind";
    return names_where([&](const Candidate& each) { return !beats(all_.front(), each); }).size() > 1
               ? "tie"
               : "winner";
  }

  Record record_of(const Candidate& candidate) const {
    const auto micro = [](double seconds) { return rounded(1e6 * seconds); };
    Record record{{"record", "candidate"},
                  {"kind", candidate.kind},
                  {"name", candidate.name},
                  {"cost", candidate.cost ? Record(*candidate.cost) : Record{}},
                  {"algorithm", candidate.algorithm},
                  {"ranks", candidate.ranks},
                  {"step_us", micro(candidate.step)},
                  {"compute_us", micro(candidate.compute)},
                  {"exchange_us", micro(candidate.exchange)},
                  {"exposed_us", micro(std::max(candidate.step - candidate.compute, 0.0))},
                  {"step_low_us", micro(candidate.noise.low)},
                  {"step_high_us", micro(candidate.noise.high)},
                  {"standing", standing_of(candidate)}};
    if (candidate.samples > 0)
      record["samples_per_s"] = rounded(candidate.samples / candidate.step);
    if (priced_) {
      const Candidate& rival = all_[&candidate == all_.data() ? 1 : 0];
      const double even_total = total_cost(rival) * rival.step / candidate.step;
      record.update(
          {{"total_cost", std::round(total_cost(candidate))},
           {"relative_value", rounded(total_cost(all_.front()) * all_.front().step /
                                      (total_cost(candidate) * candidate.step))},
           {"break_even_price", std::round(even_total - total_cost(candidate) + *candidate.cost)}});
      if (candidate.samples > 0)
        record["samples_per_s_per_million"] =
            rounded(1e6 * candidate.samples / candidate.step / total_cost(candidate));
    }
    if (candidate.watts) record["power_w"] = *candidate.watts;
    if (candidate.injection) record["injection_gbs"] = rounded(*candidate.injection / 1e9);
    if (candidate.under_error)
      record.update({{"error_low_us", micro(candidate.under_error->low)},
                     {"error_high_us", micro(candidate.under_error->high)}});
    if (candidate.other_routing) record["other_routing_us"] = micro(*candidate.other_routing);
    if (candidate.with_failures == HUGE_VAL) record["cut_by_failures"] = true;
    if (candidate.with_failures.value_or(HUGE_VAL) < HUGE_VAL)
      record["with_failures_us"] = micro(*candidate.with_failures);
    record.update(candidate.details);
    return record;
  }

  std::vector<Candidate> all_;
  const Economics& economics_;
  bool priced_;
};

}  // namespace

std::vector<Record> decide(std::vector<Candidate> candidates, const Economics& economics) {
  require_comparable(candidates);
  for (const Candidate& candidate : candidates) {
    if (economics.energy_price > 0 && !candidate.watts)
      fail("{} has no power, and energy has a price; add a line like power = \"40kW\"",
           candidate.name);
    if (!(candidate.step > 0)) fail("{} takes no time for a step; give --compute", candidate.name);
    if (candidate.cost == 0 && economics.accelerator_price == 0)
      fail("{} would cost nothing; give it or the accelerators a price", candidate.name);
  }
  return Ranking{std::move(candidates), economics}.records();
}

}  // namespace gradex
