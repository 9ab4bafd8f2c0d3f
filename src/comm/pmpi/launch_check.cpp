#include "launch_check.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "topology/host/host.hpp"
#include "topology/host/launcher.hpp"

namespace gradex::comm {
namespace {

int number_in(const char* variable) {
  return std::atoi(topology::environment(variable).value_or("-1").c_str());
}

/// A name for the job if all of its `ranks` are on this node, and otherwise nothing.
std::string local_job(int ranks) {
  if (topology::environment("OMPI_COMM_WORLD_SIZE")) {
    if (number_in("OMPI_COMM_WORLD_LOCAL_SIZE") != ranks) return {};
    return topology::environment("PMIX_NAMESPACE").value_or("");
  }
  if (topology::environment("MPI_LOCALNRANKS")) {
    // MPICH's launcher names no job, but all ranks of a node are connected to the same proxy.
    ucred proxy{};
    socklen_t length = sizeof proxy;
    if (number_in("MPI_LOCALNRANKS") != ranks ||
        getsockopt(number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &proxy, &length) != 0)
      return {};
    return fmt::format("hydra-{}", proxy.pid);
  }
  if (number_in("SLURM_STEP_NUM_NODES") != 1) return {};
  return fmt::format("slurm-{}.{}", number_in("SLURM_JOB_ID"), number_in("SLURM_STEP_ID"));
}

/// Returns a socket that `attach`, which is bind or connect, has tied to a rank's name, or -1.
int socket_for(decltype(&connect) attach, const std::string& job, int rank) {
  sockaddr_un address{.sun_family = AF_UNIX};
  // The leading zero byte puts the name in the abstract namespace.
  fmt::format_to_n(address.sun_path + 1, sizeof address.sun_path - 1, "gradex/{}/{}", rank, job);
  const int made = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (made < 0 || attach(made, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0)
    return made;
  close(made);
  return -1;
}

}  // namespace

LaunchCheck::LaunchCheck() {
  const auto launch = topology::current_launch();
  if (launch) job_ = local_job(launch->tasks);
  if (!job_.empty()) socket_ = socket_for(bind, job_, launch->task);
}

std::optional<std::string> LaunchCheck::doubt(int ranks) const {
  if (job_.empty()) {
    if (number_in("OMPI_NUM_APP_CTX") <= 1) return std::nullopt;
    return "a job of several programs on several nodes may not have gradex in all of them";
  }
  for (int rank = 0; rank < ranks; ++rank) {
    const int connected = socket_for(connect, job_, rank);
    if (connected < 0) return fmt::format("rank {} was not started with gradex preloaded", rank);
    close(connected);
  }
  return std::nullopt;
}

void LaunchCheck::withdraw() {
  if (socket_ >= 0) close(std::exchange(socket_, -1));
}

}  // namespace gradex::comm
