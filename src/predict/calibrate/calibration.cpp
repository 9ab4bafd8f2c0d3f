// Fits the terms of `Costs` so that the simulator reproduces measured times. The fit minimises the
// squared logarithms of predicted over measured time, so that short and long messages count
// equally. It uses Levenberg-Marquardt on the terms' logarithms, which keeps them positive, with
// finite-difference derivatives of the quick lockstep estimate. A weak penalty pulls each term
// towards its initial guess. Unless a routing is given, both are fitted and the better one is kept.
//
// The reported error comes from four-fold cross-validation over the message sizes. Each fold is
// predicted by the flow engine with costs that were fitted to the other three, and the error is the
// median relative difference. The final costs are fitted to all observations.
#include "predict/calibrate/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "core/errors.hpp"
#include "predict/calibrate/linear_system.hpp"

namespace gradex::predict {
namespace {

constexpr int folds = 4;
constexpr std::array fitted_terms{&Costs::link_slowness, &Costs::message,
                                  &Costs::handshake,     &Costs::sum_per_byte,
                                  &Costs::local_message, &Costs::copy_per_byte};
/// The starting point of the fit. It also decides terms that the observations cannot separate.
constexpr Costs initial_guess{.message = 1e-6,
                              .handshake = 1e-6,
                              .sum_per_byte = 1e-10,
                              .local_message = 3e-7,
                              .copy_per_byte = 1e-10};
constexpr double penalty_weight = 1e-4;
constexpr int max_fit_iterations = 60;

using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

class Fitter {
 public:
  Fitter(std::span<const Observation> observations, const topology::Fabric& fabric,
         ScenarioOptions options)
      : observations_{observations} {
    for (const Observation& observation : observations) {
      const auto key = std::tuple{observation.algorithm, observation.collective, observation.ranks,
                                  observation.ranks_per_node};
      if (!simulators_.contains(key)) {
        options.ranks_per_node = observation.ranks_per_node;
        options.ranks = observation.algorithm ? std::optional{observation.ranks} : std::nullopt;
        const Scenario scenario{fabric, options};
        simulators_.emplace(
            key, scenario.simulator(single_instance(instance_for(observation, scenario))));
      }
      simulator_of_.push_back(&simulators_.at(key));
    }
  }

  double seconds(std::size_t i, const Costs& costs) const {
    const Observation& observation = observations_[i];
    return simulator_of_[i]
        ->time(static_cast<double>(observation.bytes), {observation.segments}, costs)
        .seconds;
  }

  Vector residuals(const std::vector<std::size_t>& used, const Costs& costs) const {
    Vector errors;
    for (const std::size_t i : used)
      errors.push_back(std::log(std::max(seconds(i, costs), 1e-12) / observations_[i].seconds));
    return errors;
  }

  /// Fits the terms that the `used` observations depend on. The others keep their defaults.
  Costs fit(const std::vector<std::size_t>& used) const {
    Costs costs = initial_guess;
    std::vector<double Costs::*> terms;
    const Vector first_errors = residuals(used, initial_guess);
    for (const auto term : fitted_terms) {
      if (const Vector slope = slopes(used, initial_guess, term, first_errors);
          dot(slope, slope) > 0) {
        terms.push_back(term);
      } else {
        costs.*term = Costs{}.*term;
      }
    }
    double damping = 0.1;
    for (int iteration = 0; iteration < max_fit_iterations && damping < 1e4; ++iteration) {
      const Costs next = improved(used, terms, costs, damping);
      const double gain = objective(used, terms, costs) - objective(used, terms, next);
      damping *= gain > 0 ? 0.3 : 8;
      if (gain > 0) costs = next;
      if (gain > 0 && gain < 1e-6) break;
    }
    return costs;
  }

  double objective(const std::vector<std::size_t>& used, std::span<double Costs::*const> terms,
                   const Costs& costs) const {
    const Vector errors = residuals(used, costs);
    double total = dot(errors, errors);
    for (const auto term : terms)
      total += penalty_weight * std::pow(std::log(costs.*term / initial_guess.*term), 2);
    return total;
  }

 private:
  static CollectiveInstance instance_for(const Observation& observation, const Scenario& scenario) {
    if (observation.algorithm)
      return make_instance(
          *observation.algorithm,
          comm::make_problem(*observation.algorithm, scenario.request(observation.collective)));
    if (scenario.ranks() < 2) fail("a ping-pong needs a fabric of 2 endpoints or more");
    return one_message(0, 1);
  }

  Vector slopes(const std::vector<std::size_t>& used, Costs costs, double Costs::*term,
                const Vector& errors) const {
    constexpr double epsilon = 0.01;
    costs.*term *= std::exp(epsilon);
    Vector slope = residuals(used, costs);
    for (std::size_t i = 0; i < slope.size(); ++i) slope[i] = (slope[i] - errors[i]) / epsilon;
    return slope;
  }

  Costs improved(const std::vector<std::size_t>& used, std::span<double Costs::*const> terms,
                 Costs costs, double damping) const {
    const Vector errors = residuals(used, costs);
    std::vector<Vector> columns;
    for (const auto term : terms) columns.push_back(slopes(used, costs, term, errors));
    // The damped normal equations.
    Vector matrix;
    Vector right_side;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      for (const Vector& column : columns) matrix.push_back(dot(columns[i], column));
      matrix[i * terms.size() + i] += damping + penalty_weight;
      right_side.push_back(-dot(columns[i], errors) -
                           penalty_weight * std::log(costs.*terms[i] / initial_guess.*terms[i]));
    }
    const Vector step = solve_positive_definite(matrix, right_side);
    for (std::size_t i = 0; i < terms.size(); ++i)
      costs.*terms[i] *= std::exp(std::clamp(step[i], -2.0, 2.0));
    return costs;
  }

  std::span<const Observation> observations_;
  std::map<std::tuple<const comm::Algorithm*, comm::Collective, int, int>, ScheduleSimulator>
      simulators_;
  std::vector<const ScheduleSimulator*> simulator_of_;
};

std::set<std::size_t> sizes_to_fit(std::span<const Observation> observations,
                                   const topology::Fabric& fabric) {
  std::set<std::size_t> sizes;
  for (const Observation& observation : observations) {
    sizes.insert(observation.bytes);
    if (const int nodes = ceil_div(observation.ranks, observation.ranks_per_node);
        nodes > fabric.endpoints())
      fail("a run on {} nodes does not fit {}; if a log's ranks shared nodes, give --nodes N",
           nodes, fabric.spec());
  }
  if (sizes.size() < folds)
    fail("a fit needs times at {} sizes or more, and there are {}; measure a sweep", folds,
         sizes.size());
  return sizes;
}

void require_plausible(const Machine& machine) {
  if (machine.link_efficiency > Machine::max_efficiency)
    fail("the times need links of {}, which is above the fabric's; check its bw= and planes=",
         format_rate(*machine.link_rate));
  if (machine.error > Machine::max_error)
    fail("the fit is {:.0f}% off in cross-validation; check the fabric, --nodes and --as",
         100 * *machine.error);
}

}  // namespace

Calibration calibrate(std::span<const Observation> observations, const topology::Fabric& fabric,
                      topology::Mapping mapping, std::optional<topology::Routing> routing) {
  const std::set<std::size_t> sizes = sizes_to_fit(observations, fabric);
  // The first fits in lockstep, and the second validates with the flow engine.
  std::map<topology::Routing, std::pair<Fitter, Fitter>> fitters;
  for (const topology::Routing each : {topology::Routing::single, topology::Routing::spread}) {
    if (routing.value_or(each) != each) continue;
    fitters.try_emplace(
        each,
        Fitter{
            observations,
            fabric,
            {.mapping = mapping, .routing = each, .effort = {.lockstep = true, .max_messages = 0}}},
        Fitter{observations, fabric, {.mapping = mapping, .routing = each}});
  }
  const auto fold_of = [&](std::size_t i) {
    return std::distance(sizes.begin(), sizes.find(observations[i].bytes)) % folds;
  };
  const auto fit_without = [&](int fold) {
    std::vector<std::size_t> used;
    for (std::size_t i = 0; i < observations.size(); ++i) {
      if (fold_of(i) != fold) used.push_back(i);
    }
    std::tuple<double, topology::Routing, Costs> best{HUGE_VAL, topology::Routing::single, {}};
    for (const auto& [each, pair] : fitters) {
      const Costs costs = pair.first.fit(used);
      if (const double objective = pair.first.objective(used, {}, costs);
          objective < 0.999 * std::get<0>(best))
        best = {objective, each, costs};
    }
    return std::pair{std::get<1>(best), std::get<2>(best)};
  };

  Calibration result{.left_out = std::vector<double>(observations.size())};
  std::vector<double> errors;
  for (int fold = 0; fold < folds; ++fold) {
    const auto [chosen, costs] = fit_without(fold);
    for (std::size_t i = 0; i < observations.size(); ++i) {
      if (fold_of(i) != fold) continue;
      result.left_out[i] = fitters.at(chosen).second.seconds(i, costs);
      errors.push_back(std::abs(result.left_out[i] / observations[i].seconds - 1));
    }
  }
  std::sort(errors.begin(), errors.end());
  Machine& machine = result.machine;
  machine.error = (errors[(errors.size() - 1) / 2] + errors[errors.size() / 2]) / 2;
  std::tie(machine.routing, machine.host) = fit_without(-1);
  const double slowness = std::exchange(machine.host.link_slowness, 1);
  if (slowness != 1) machine.link_rate = fabric.fastest_rate() / fabric.planes() / slowness;
  if (fabric.rate_given()) machine.link_efficiency = 1 / slowness;
  require_plausible(machine);
  for (const Observation& observation : observations) {
    if (observation.algorithm)
      machine.ranks_per_node = std::max(machine.ranks_per_node, observation.ranks_per_node);
  }
  return result;
}

}  // namespace gradex::predict
