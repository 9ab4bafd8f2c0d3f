#include "measure/probe/probe_context.hpp"

#include "topology/host/host.hpp"
#include "topology/host/launcher.hpp"

namespace gradex::measure {
namespace {

int smallest_group(const Groups& groups) {
  int smallest = groups.largest();
  for (int group = 0; group < groups.count(); ++group)
    smallest = std::min(smallest, static_cast<int>(groups.members(group).size()));
  return smallest;
}

ProbeTopology terrain_of(const comm::World& world, const JobPlacement& placement,
                         const std::vector<std::string>& hosts) {
  const Groups& nodes = world.nodes();
  if (nodes.count() == 1) {
    std::vector<Groups> domains;
    for (const auto& level : placement.locality) domains.push_back(level.second);
    return ProbeTopology::of_ranks(world.size(), domains);
  }
  const auto of_each_node = [&]<class T>(const std::vector<T>& by_rank) {
    std::vector<T> by_node(nodes.count());
    for (int node = 0; node < nodes.count(); ++node)
      by_node[node] = by_rank[nodes.members(node).front()];
    return by_node;
  };
  std::vector<std::string> names = of_each_node(hosts);
  // Containers may share a host name.
  for (int node = 0; Groups::by_name(hosts).count() < nodes.count() && node < nodes.count(); ++node)
    names[node] += fmt::format("#{}", node);
  if (!placement.fabric)
    return ProbeTopology::of_hosts(names,
                                   of_each_node(world.gather(topology::slurm_leaf_switch())));
  return ProbeTopology::on_fabric(names, *placement.fabric,
                                  of_each_node(placement.arrangement->endpoint),
                                  placement.emulation.has_value());
}

}  // namespace

ProbeContext::ProbeContext(Job& running, const ProbeOptions& asked, const JobPlacement& placed)
    : job{running},
      world{job.world()},
      options{asked},
      placement{placed},
      ends{world.nodes().count() > 1 ? world.nodes() : Groups::consecutive(world.size(), 1)},
      lanes{smallest_group(ends)},
      hosts{world.gather(topology::host_name())},
      topology{terrain_of(world, placement, hosts)},
      timer{world, options.flow_bytes, options.send_bytes} {}

int ProbeContext::peer_at(int end) const {
  const int lane = ends.position_of(world.rank());
  return end < 0 || lane >= lanes ? -1 : ends.members(end)[lane];
}

records::ProbeResult ProbeContext::row(records::ProbeTest test, std::size_t bytes,
                                       const records::Summary& time_us, double moved_bytes) const {
  return {job.new_row<records::Row>(), test, bytes, time_us, moved_bytes / time_us.median / 1e3};
}

void ProbeContext::show_progress(std::string_view what, std::size_t done, std::size_t of) const {
  job.stop_if_signalled();
  if (job.progress().due()) job.progress().show(fmt::format("{} {} of {}", what, done + 1, of));
}

}  // namespace gradex::measure
