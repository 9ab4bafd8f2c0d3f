#include "predict/simulator/collective_simulator.hpp"

#include <algorithm>
#include <numeric>

#include "comm/reduce/data_type.hpp"
#include "core/errors.hpp"

namespace gradex::predict {
namespace {

/// A rank's schedule without the rounds in which it talks to other groups.
comm::Schedule rounds_in_group(const comm::PlanChoice& choice, int rank) {
  const Groups& groups = choice.problem.groups;
  const auto leaves_group = [&](const comm::Transfer& transfer) {
    return transfer.is_message() && groups.group_of(transfer.peer) != groups.group_of(rank);
  };
  comm::Schedule schedule = choice.algorithm->schedule(choice.problem, rank);
  std::erase_if(schedule.lane().rounds, [&](const comm::Round& step) {
    return std::any_of(step.transfers.begin(), step.transfers.end(), leaves_group);
  });
  return schedule;
}

}  // namespace

CollectiveSimulator::CollectiveSimulator(const Scenario& scenario, comm::CollectiveArgs args,
                                         const Costs& costs,
                                         std::vector<workload::LayoutTeam> teams)
    : scenario_{scenario}, args_{std::move(args)}, costs_{costs}, teams_{std::move(teams)} {
  if (!teams_.empty()) return;
  teams_.push_back({std::vector<int>(scenario.ranks()), scenario.hints});
  std::iota(teams_.front().members.begin(), teams_.front().members.end(), 0);
}

void CollectiveSimulator::plan(std::size_t bytes) {
  bytes_ = static_cast<double>(bytes);
  args_.count = bytes / comm::size_of(args_.type);
  std::vector<comm::PlanChoice> choices;
  choices.reserve(teams_.size());
  for (const workload::LayoutTeam& team : teams_) {
    args_.hints = team.hints;
    choices.push_back(comm::choose_plan(args_, scenario_.nodes.restricted_to(team.members),
                                        scenario_.options.tuning.get()));
  }
  const bool same_schedules = std::ranges::equal(
      choices, choices_, {}, &comm::PlanChoice::algorithm, &comm::PlanChoice::algorithm);
  choices_ = std::move(choices);
  try {
    if (!same_schedules) build_simulators();
  } catch (const Unsupported& reason) {
    failure_reason_ = reason.what();
  }
  if (!failure_reason_.empty()) throw Unsupported{failure_reason_};

  // Teams are simulated together, so all take the segments of the team that has the most.
  pipelining_ = {};
  for (std::size_t team = 0; team < teams_.size(); ++team) {
    if (choices_[team].backend == comm::Backend::shared_memory) continue;
    const comm::Segments cut =
        comm::cut_into_segments(messages_->instances()[team].schedules, choices_[team].messages);
    if (cut.block_map.segments > pipelining_.segments)
      pipelining_ = {cut.block_map.segments, cut.in_flight};
  }
}

void CollectiveSimulator::build_simulators() {
  failure_reason_.clear();
  messages_.reset();
  in_groups_.reset();
  std::vector<CollectiveInstance> by_messages;
  std::vector<CollectiveInstance> in_groups;
  for (std::size_t team = 0; team < teams_.size(); ++team) {
    const comm::PlanChoice& choice = choices_[team];
    const std::vector<int>& ranks = teams_[team].members;
    if (choice.algorithm->is_library()) {
      fail<Unsupported>(
          "{}the MPI library's schedule is not known",
          comm::find_algorithm(args_.options.algorithm).is_auto()
              ? fmt::format("the tuning table chooses {}, and ", choice.algorithm->name)
              : "");
    }
    by_messages.push_back(
        make_instance(ranks, [&](int rank) { return choice.message_schedule(rank); }));
    if (choice.backend == comm::Backend::shared_memory_and_messages)
      in_groups.push_back(
          make_instance(ranks, [&](int rank) { return rounds_in_group(choice, rank); }));
  }
  messages_ = scenario_.simulator(std::move(by_messages));
  unit_load_ = messages_->load(1, costs_);
  if (in_groups.empty()) return;
  in_groups_ = scenario_.simulator(std::move(in_groups));
  unit_load_.add(in_groups_->load(1, costs_), 1, 1);
}

Estimate CollectiveSimulator::time() const {
  Estimate estimate = messages_->time(bytes_, pipelining_, costs_);
  if (in_groups_) {
    const Estimate local = in_groups_->time(bytes_, {}, costs_);
    estimate.seconds += local.seconds;
    estimate.method = std::max(estimate.method, local.method);
  }
  return estimate;
}

}  // namespace gradex::predict
