// A command holds a vertex, a run, the first rank of its slice, and the first rank of each input's
// slice. A report holds a vertex and a run.
#include "measure/dispatch/controller.hpp"

#include <set>

namespace gradex::measure {
namespace {

constexpr int no_more_commands = -1;

}  // namespace

Controller::Controller(const Graph& graph, SchedulingRules rules, comm::RequestPool& requests)
    : graph_{graph},
      scheduler_{graph, std::move(rules)},
      requests_{requests},
      shards_done_(graph.invocations) {
  listen();
}

void Controller::listen() {
  requests_.receive_control(comm::RequestPool::any_source, report_tag, report_, [this] {
    const GraphInvocation invocation{report_[0], report_[1]};
    if (++shards_done_[graph_.id_of(invocation)] == graph_.component_of(invocation.vertex).shards) {
      scheduler_.finish(invocation, now());
      may_assign_ = true;
      ++nodes_done_;
    }
    if (nodes_done_ < graph_.invocations) listen();
  });
}

void Controller::command(const Assignment& assignment) {
  std::vector<int> note{assignment.invocation.vertex, assignment.invocation.run,
                        assignment.first_rank};
  std::set<int> concerned;
  const auto add_slice = [&](int vertex, int first_rank) {
    for (int shard = 0; shard < graph_.component_of(vertex).shards; ++shard)
      concerned.insert(first_rank + shard);
  };
  add_slice(assignment.invocation.vertex, assignment.first_rank);
  const std::vector<int>& inputs = graph_.vertices[assignment.invocation.vertex].inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    add_slice(inputs[i], note.emplace_back(assignment.input_ranks[i]));
  for (const int rank : concerned) requests_.send_control(rank, command_tag, note);
}

comm::Poll Controller::poll() {
  if (!may_assign_ || !scheduler_.has_work_left()) return comm::Poll::idle;
  const std::optional<Assignment> assignment = scheduler_.next(now());
  may_assign_ = assignment.has_value();
  if (!assignment) return comm::Poll::idle;
  command(*assignment);
  for (int rank = 0; rank < graph_.ranks && !scheduler_.has_work_left(); ++rank)
    requests_.send_control(rank, command_tag, {no_more_commands});
  return comm::Poll::moved;
}

ControllerClient::ControllerClient(const Graph& graph, comm::RequestPool& requests,
                                   ShardRunner& runner)
    : graph_{graph}, requests_{requests}, runner_{runner} {
  listen();
}

void ControllerClient::report(GraphInvocation finished) {
  requests_.send_control(controller_rank, report_tag, {finished.vertex, finished.run});
}

void ControllerClient::listen() {
  requests_.receive_control(controller_rank, command_tag, command_, [this] {
    if (command_[0] == no_more_commands) return;
    const auto inputs = std::span{command_}.subspan(3, graph_.vertices[command_[0]].inputs.size());
    runner_.accept({{command_[0], command_[1]}, command_[2], {inputs.begin(), inputs.end()}});
    listen();
  });
}

}  // namespace gradex::measure
