#include "measure/dispatch/graph_runner.hpp"

#include <cmath>

#include "comm/runtime/capacity.hpp"
#include "comm/runtime/point_to_point.hpp"
#include "core/errors.hpp"
#include "measure/dispatch/controller.hpp"

namespace gradex::measure {
namespace {

/// Refuses a graph whose buffers do not fit, and returns the longest piece of an output.
std::size_t longest_piece_that_fits(const comm::World& world, const Graph& graph, int ahead) {
  std::size_t longest = 8;
  std::size_t max_pieces = 0;
  std::size_t bytes = 0;
  for (const Component& component : graph.components)
    bytes += component.collective ? 2 * component.collective_bytes : 0;
  for (const Vertex& vertex : graph.vertices) {
    std::size_t pieces = 0;
    for (const int input : vertex.inputs) {
      const auto all =
          pieces_between(graph.component_of(input), graph.components[vertex.component]);
      for (const InputPiece& piece : all) longest = std::max(longest, piece.bytes);
      pieces += ceil_div<std::size_t>(all.size(), graph.components[vertex.component].shards);
    }
    max_pieces = std::max(max_pieces, pieces);
  }
  with_remedy("lower --ahead, or the outputs", [&] {
    comm::require_memory(world, bytes + (1 + max_pieces * ahead) * longest,
                         "the invocations' buffers");
  });
  return longest;
}

}  // namespace

GraphRunner::GraphRunner(comm::World& world, Graph& graph, const DispatchOptions& options,
                         Device& device, CrossingCost crossing, bool slow_links)
    : world_{world},
      graph_{graph},
      options_{options},
      device_{device},
      crossing_{crossing},
      payloads_{longest_piece_that_fits(world, graph, options.ahead)},
      collectives_{world, graph, options.plan, slow_links},
      channel_{world.open_channel(first_edge_tag + graph.edges)},
      wanted_digest_{world.max_over_ranks(world.rank() == 0 ? reference_digest(graph) : 0)} {}

const FixedAssignment& GraphRunner::fixed_assignment() {
  if (fixed_) return *fixed_;
  // There is no controller, so every rank computes the same schedule.
  fixed_ = best_fixed_assignment(graph_, crossing_);
  fixed_order_ =
      schedule_ahead(graph_, {.crossing = crossing_, .fixed = fixed_->first_ranks}).order;
  return *fixed_;
}

Pass GraphRunner::run(Policy policy) {
  comm::RequestPool requests{channel_, options_.plan.send_bytes};
  ShardRunner runner{{graph_, collectives_, payloads_, device_, world_.rank(), options_.ahead},
                     requests};
  std::optional<ControllerClient> client;
  std::optional<Controller> controller;
  if (policy == Policy::fixed) {
    fixed_assignment();
    for (const Assignment& assignment : fixed_order_) runner.accept(assignment);
  } else {
    client.emplace(graph_, requests, runner);
  }
  if (client && world_.rank() == controller_rank) {
    const bool one_by_one = policy == Policy::sequential;
    controller.emplace(
        graph_, SchedulingRules{crossing_, one_by_one ? 1 : options_.ahead, one_by_one}, requests);
  }
  const std::function<void(GraphInvocation)> report = [&](GraphInvocation invocation) {
    if (client) client->report(invocation);
  };
  const auto poll = [&] {
    const comm::Poll deciding = controller ? controller->poll() : comm::Poll::idle;
    const comm::Poll running = runner.poll(report);
    const comm::Poll messages = requests.poll();
    if (running == comm::Poll::done && messages == comm::Poll::done) return comm::Poll::done;
    const auto unless_done = [](comm::Poll found) {
      return found == comm::Poll::done ? comm::Poll::idle : found;
    };
    return device_.use_idle_time(
        comm::either(deciding, comm::either(unless_done(running), unless_done(messages))), true);
  };

  Pass pass{};
  pass.length = time_between_barriers(world_, [&] {
    device_.not_before(pass.began = Clock::now());
    world_.waiter().until_done(poll, [&] {
      return runner.awaited_rank() >= 0 ? runner.awaited_rank() : requests.awaited_rank();
    });
  });
  pass.log = runner.log();
  pass.digest = runner.digest();
  world_.sum_over_ranks({&pass.digest, 1});
  if (const std::string first = world_.first_nonempty(runner.wrong().value_or(""));
      !first.empty()) {
    pass.wrong = first;
  } else if (pass.digest != wanted_digest_) {
    pass.wrong = "the outputs differ from a single-process reference run";
  }
  return pass;
}

CrossingCost measure_crossing(comm::World& world, const Graph& graph, std::size_t send_bytes) {
  const int far = graph.islands.back().ranks.first;
  comm::PointToPoint p2p{world.open_channel(1), 0, send_bytes};
  // The message must be longer than the burst that a rate-limited link allows.
  std::vector<std::byte> message(256 * KiB);
  const auto one_way = [&](std::size_t bytes, int trips) {
    double least = HUGE_VAL;
    for (int trip = 0; trip < trips; ++trip) {
      const auto began = Clock::now();
      for (const int sender : {0, far}) {
        const std::span part{message.data(), bytes};
        sender == world.rank() ? p2p.send(far - world.rank(), part) : p2p.receive(sender, part);
        p2p.finish(world.waiter());
      }
      least = std::min(least, Seconds{Clock::now() - began}.count() / 2);
    }
    return least;
  };
  std::array<double, 2> times{};
  if (far > 0 && (world.rank() == 0 || world.rank() == far))
    times = {one_way(8, 10), one_way(message.size(), 3)};
  world.broadcast(std::span<double>{times});
  return {times[0], std::max(times[1] - times[0], 0.0) / static_cast<double>(message.size())};
}

}  // namespace gradex::measure
