#include "harness/step/teams.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex {

StepTeams::StepTeams(World& world, const Layout& layout, const TopologyHints& hints,
                     const Extents& grid)
    : world_{world}, pipeline_channel_{world.open_channel(2)} {
  TopologyHints around = hints;
  if (!grid.empty()) around.grid = Grid{grid};
  if (around.grid && around.grid->ranks() != world.size()) {
    fail("--grid has {} places, and there are {}", around.grid->ranks(),
         counted(world.size(), "rank"));
  }
  const LayoutMap map{layout, around.grid.value_or(Grid{{world.size()}})};
  const int rank = world.rank();
  for (const Stream stream :
       {Stream::gradients, Stream::expert_gradients, Stream::operators, Stream::experts})
    join(stream, map.team(rank, stream), map, around);

  stage_ = map.coordinate(rank, Axis::pipeline);
  for (const auto& [stream, step] : {std::pair{Stream::from_previous, -1},
                                     {Stream::to_previous, -1},
                                     {Stream::from_next, 1},
                                     {Stream::to_next, 1}}) {
    const int other = std::clamp(stage_ + step, 0, layout[Axis::pipeline] - 1);
    teams_[static_cast<std::size_t>(stream)] = {&world, {map.moved(rank, Axis::pipeline, other)}};
  }
  for (const Axis axis : {Axis::data, Axis::pipeline, Axis::operators, Axis::expert}) {
    if (around.grid && layout[axis] > 1)
      axis_dimensions_[std::string{axis_names[axis]}] = map.dimensions(axis);
  }
}

void StepTeams::join(Stream stream, std::vector<int> members, const LayoutMap& map,
                     const TopologyHints& around) {
  StreamTeam& team = teams_[static_cast<std::size_t>(stream)];
  // Everyone keeps the order that the mapping gave. Nobody talks in a team of one.
  if (std::ssize(members) == world_.size() || members.size() == 1) {
    std::sort(members.begin(), members.end());
    team = {&world_, std::move(members), around};
    return;
  }
  const auto position = std::find(members.begin(), members.end(), world_.rank()) - members.begin();
  team.world = parts_.emplace_back(world_.split(members.front(), static_cast<int>(position))).get();
  team.hints.slow_links = around.slow_links;
  if (around.grid) team.hints.grid = map.team_grid(members);
  if (around.groups) team.hints.groups = around.groups->among(members);
  team.members = std::move(members);
}

}  // namespace gradex
