// A command holds a vertex, a run, the first rank of its slice, and the first rank of each input's
// slice. A report holds a vertex and a run.
#include "harness/dispatch/controller.hpp"

#include <set>

namespace gradex {
namespace {

constexpr int no_more_commands = -1;

}  // namespace

Controller::Controller(const Graph& graph, SchedulingRules rules, Switchboard& board)
    : graph_{graph}, scheduler_{graph, std::move(rules)}, board_{board}, shards_done_(graph.nodes) {
  listen();
}

void Controller::listen() {
  board_.receive_note(Switchboard::anyone, report_tag, report_, [this] {
    const GraphNode node{report_[0], report_[1]};
    if (++shards_done_[graph_.id_of(node)] == graph_.component_of(node.vertex).shards) {
      scheduler_.finish(node, now());
      has_news_ = true;
      ++nodes_done_;
    }
    if (nodes_done_ < graph_.nodes) listen();
  });
}

void Controller::command(const Assignment& assignment) {
  std::vector<int> note{assignment.node.vertex, assignment.node.run, assignment.first_rank};
  std::set<int> concerned;
  const auto add_slice = [&](int vertex, int first_rank) {
    for (int shard = 0; shard < graph_.component_of(vertex).shards; ++shard)
      concerned.insert(first_rank + shard);
  };
  add_slice(assignment.node.vertex, assignment.first_rank);
  const std::vector<int>& inputs = graph_.vertices[assignment.node.vertex].inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    add_slice(inputs[i], note.emplace_back(assignment.input_ranks[i]));
  for (const int rank : concerned) board_.send_note(rank, command_tag, note);
}

Poll Controller::poll() {
  if (!has_news_ || !scheduler_.has_nodes_left()) return Poll::idle;
  const std::optional<Assignment> assignment = scheduler_.next(now());
  has_news_ = assignment.has_value();
  if (!assignment) return Poll::idle;
  command(*assignment);
  for (int rank = 0; rank < graph_.ranks && !scheduler_.has_nodes_left(); ++rank)
    board_.send_note(rank, command_tag, {no_more_commands});
  return Poll::moved;
}

ControllerLine::ControllerLine(const Graph& graph, Switchboard& board, ShardRunner& runner)
    : graph_{graph}, board_{board}, runner_{runner} {
  listen();
}

void ControllerLine::report(GraphNode finished) {
  board_.send_note(controller_rank, report_tag, {finished.vertex, finished.run});
}

void ControllerLine::listen() {
  board_.receive_note(controller_rank, command_tag, command_, [this] {
    if (command_[0] == no_more_commands) return;
    const auto inputs = std::span{command_}.subspan(3, graph_.vertices[command_[0]].inputs.size());
    runner_.accept({{command_[0], command_[1]}, command_[2], {inputs.begin(), inputs.end()}});
    listen();
  });
}

}  // namespace gradex
