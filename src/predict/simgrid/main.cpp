// Runs schedules in SimGrid, with one actor per lane and segment in flight. As an independent check
// of the flow engine, it shares only the fabric and the single-path routes with it.
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <simgrid/kernel/resource/NetworkModelIntf.hpp>
#include <simgrid/s4u.hpp>

#include "core/errors.hpp"
#include "predict/simgrid/simgrid_input.hpp"
#include "topology/fabric/routing.hpp"

namespace gradex::predict {
namespace {

namespace s4u = simgrid::s4u;

std::set<std::pair<int, int>> communicating_pairs(const SimGridInput& input) {
  std::set<std::pair<int, int>> pairs;
  const auto ranks = static_cast<int>(input.schedules.size());
  const auto add = [&](int rank, const comm::Round& round) {
    for (const comm::Transfer& transfer : round.transfers) {
      for (int repetition = 0; transfer.action == comm::Action::send &&
                               repetition < (transfer.peer_stride != 0 ? round.repeat : 1);
           ++repetition)
        pairs.emplace(rank, round.at_repetition(transfer, repetition, ranks).peer);
    }
  };
  for (int rank = 0; rank < ranks; ++rank) {
    for (const comm::Lane& lane : input.schedules[rank].lanes) {
      for (const comm::Round& round : lane.rounds) add(rank, round);
    }
  }
  return pairs;
}

std::vector<s4u::Host*> build_platform(const SimGridInput& input) {
  const topology::Fabric fabric = topology::load_fabric(input.fabric);
  s4u::NetZone* const zone = s4u::create_full_zone("fabric");
  std::vector<s4u::Host*> hosts;
  for (std::size_t rank = 0; rank < input.schedules.size(); ++rank)
    hosts.push_back(zone->create_host(std::to_string(rank), 1)->seal());
  std::vector<const s4u::Link*> links;
  std::map<const s4u::Link*, double> latencies;
  for (int link = 0; link < fabric.links(); ++link) {
    links.push_back(
        zone->create_link(std::to_string(link), fabric.cable_of(link).rate / input.link_slowness)
            ->seal());
    latencies[links.back()] = fabric.cable_of(link).latency.count();
  }
  // Like TCP, SimGrid gives more bandwidth to flows with a short latency. To avoid that, every
  // route gets a latency of 1 s, and a latency factor scales it to the true value.
  const s4u::Link* const equaliser = zone->create_link("equaliser", 1e18)
                                         ->set_latency(1)
                                         ->set_sharing_policy(s4u::Link::SharingPolicy::FATPIPE)
                                         ->seal();
  zone->get_network_model()->set_lat_factor_cb(
      [latencies](double, const s4u::Host*, const s4u::Host*, const std::vector<s4u::Link*>& route,
                  const auto&) {
        double total = 0;
        for (const s4u::Link* link : route)
          total += latencies.contains(link) ? latencies.at(link) : 0;
        return total;
      });
  topology::Router router{fabric};
  for (const auto& [from, to] : communicating_pairs(input)) {
    std::vector<s4u::LinkInRoute> route{s4u::LinkInRoute{equaliser}};
    for (const topology::LinkShare& used :
         router.route(input.endpoints[from], input.endpoints[to], topology::Routing::single))
      route.emplace_back(links[used.link]);
    zone->add_route(hosts[from]->get_netpoint(), hosts[to]->get_netpoint(), nullptr, nullptr, route,
                    false);
  }
  zone->seal();
  return hosts;
}

struct LaneActor {
  void operator()() const {
    const comm::Lane& own = input->schedules[rank].lanes[lane];
    for (int segment = slot; segment < input->segments; segment += input->in_flight) {
      for (comm::Cursor cursor; !cursor.at_end(own); cursor.advance(own)) {
        if (segment > 0) previous_done->acquire();
        run_round(own.rounds[cursor.round], cursor.repetition);
        own_done->release();
      }
    }
  }

  void run_round(const comm::Round& round, int repetition) const {
    static int payload = 0;
    int* arrived = nullptr;
    std::vector<s4u::CommPtr> messages;
    for (const comm::Transfer& stored : round.transfers) {
      if (!stored.is_message()) continue;
      const int peer =
          round.at_repetition(stored, repetition, static_cast<int>(input->schedules.size())).peer;
      const bool sends = stored.action == comm::Action::send;
      s4u::Mailbox* const box = s4u::Mailbox::by_name(
          fmt::format("{} {} {} {}", sends ? rank : peer, sends ? peer : rank, lane, slot));
      const double bytes =
          input->bytes / input->segments * stored.blocks.count / input->schedules[rank].blocks;
      messages.push_back(sends ? box->put_async(&payload, std::llround(bytes))
                               : box->get_async(&arrived));
    }
    for (const auto& message : messages) message->wait();
  }

  const SimGridInput* input;
  int rank;
  std::size_t lane;
  int slot;
  s4u::SemaphorePtr previous_done;  ///< Counts the rounds that the previous segment has finished.
  s4u::SemaphorePtr own_done;
};

void start_actors(const SimGridInput& input, const std::vector<s4u::Host*>& hosts) {
  const int slots = std::min(input.segments, input.in_flight);
  for (int rank = 0; rank < std::ssize(hosts); ++rank) {
    for (std::size_t lane = 0; lane < input.schedules[rank].lanes.size(); ++lane) {
      std::vector<s4u::SemaphorePtr> done(slots);
      for (auto& semaphore : done) semaphore = s4u::Semaphore::create(0);
      for (int slot = 0; slot < slots; ++slot)
        s4u::Actor::create(
            "lane", hosts[rank],
            LaneActor{&input, rank, lane, slot, done[slot], done[(slot + 1) % slots]});
    }
  }
}

}  // namespace
}  // namespace gradex::predict

int main(int argc, char** argv) try {
  std::ifstream file{argc == 2 ? argv[1] : "", std::ios::binary};
  const auto input = gradex::predict::SimGridInput::read(file);
  xbt_log_control_set("root.thresh:warning");
  simgrid::s4u::Engine engine{&argc, argv};
  // With lazy updates, SimGrid 3.32 can exceed a link's rate when flows have latencies.
  for (const char* setting :
       {"network/model:CM02", "network/optim:Full", "network/crosstraffic:0", "network/TCP-gamma:0",
        "surf/precision:1e-12", "maxmin/precision:1e-9", "contexts/stack-size:64",
        "contexts/guard-size:0"})
    simgrid::s4u::Engine::set_config(setting);
  gradex::predict::start_actors(input, gradex::predict::build_platform(input));
  engine.run();
  std::cout << fmt::format("{}\n", simgrid::s4u::Engine::get_clock());
} catch (const std::exception& error) {
  std::cerr << "gradex-simgrid: error: " << error.what() << '\n';
  return 1;
}
