#include "measure/emulate/capacity_trial.hpp"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <thread>

#include "measure/emulate/sandbox.hpp"

namespace gradex::measure {
namespace {

constexpr Seconds warmup_time{0.2};
constexpr Seconds trial_time{0.4};

/// One direction of the TCP connection across a cable, measured at the receiving socket.
struct Flow {
  FileDescriptor socket;
  double rate;
  double bytes = 0;
  Clock::time_point first_seen{};
  Clock::time_point last_seen{};
};

FileDescriptor socket_in(const Network& network, int node) {
  FileDescriptor made;
  network.in_namespace(node, [&] {
    made = FileDescriptor{checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "open a socket")};
  });
  return made;
}

void connect_across(const Network& network, const topology::Fabric& fabric, int link,
                    std::vector<Flow>& flows) {
  sockaddr_in address{.sin_family = AF_INET};
  inet_pton(AF_INET, Network::link_address(link ^ 1).c_str(), &address.sin_addr);
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;

  const FileDescriptor listener = socket_in(network, fabric.to(link));
  checked(bind(listener.get(), generic, length), "bind a socket");
  checked(listen(listener.get(), 1), "listen on a socket");
  getsockname(listener.get(), generic, &length);
  FileDescriptor near = socket_in(network, fabric.from(link));
  checked(connect(near.get(), generic, length), "connect across a link");
  FileDescriptor far{
      checked(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept a connection")};
  for (FileDescriptor* end : {&near, &far}) {
    // Closing must discard queued data, which would otherwise still be draining during the run.
    const linger abruptly{1, 0};
    setsockopt(end->get(), SOL_SOCKET, SO_LINGER, &abruptly, sizeof abruptly);
    flows.push_back({std::move(*end), fabric.cable_of(link).rate});
  }
}

/// Saturates every flow for `time`, and counts the bytes that arrive after its first read.
void saturate(std::vector<Flow>& flows, Seconds time) {
  std::vector<pollfd> waits;
  for (Flow& flow : flows) {
    waits.push_back({flow.socket.get(), POLLIN | POLLOUT, 0});
    flow = {std::move(flow.socket), flow.rate};
  }
  std::vector<char> buffer(256 * KiB);
  for (const auto end = Clock::now() + time; Clock::now() < end;) {
    poll(waits.data(), waits.size(), 10);
    for (std::size_t i = 0; i < flows.size(); ++i) {
      Flow& flow = flows[i];
      if ((waits[i].revents & POLLOUT) != 0)
        send(waits[i].fd, buffer.data(), buffer.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if ((waits[i].revents & POLLIN) == 0) continue;
      const auto got = recv(waits[i].fd, buffer.data(), buffer.size(), MSG_DONTWAIT);
      flow.last_seen = Clock::now();
      if (flow.first_seen == Clock::time_point{}) {
        flow.first_seen = flow.last_seen;
      } else if (got > 0) {
        flow.bytes += static_cast<double>(got);
      }
    }
    std::this_thread::sleep_for(std::chrono::microseconds{500});
  }
}

}  // namespace

double measure_achieved_share(const Network& network, const topology::Fabric& fabric) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur =
      std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, fabric.links() + 1024));
  setrlimit(RLIMIT_NOFILE, &files);

  std::vector<Flow> flows;
  for (int link = 0; link < fabric.links(); link += 2) {
    if (!fabric.cable_of(link).failed) connect_across(network, fabric, link, flows);
  }
  saturate(flows, warmup_time);
  saturate(flows, trial_time);
  stop_if_signalled();

  // Each link also carries the reverse flow's ACKs, at most 66 bytes for every two frames.
  constexpr double expected_share = 2 * 1448.0 / (2 * 1514 + 66);
  double achieved = 0;
  double possible = 0;
  for (const Flow& flow : flows) {
    const Seconds time = flow.last_seen - flow.first_seen;
    if (time.count() > 0) achieved += flow.bytes / time.count();
    possible += flow.rate * expected_share;
  }
  return std::min(1.0, achieved / possible);
}

}  // namespace gradex::measure
