#include "collectives/catalogue.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex {

// Each is defined in the file of its name.
// NOLINTNEXTLINE(readability-redundant-declaration): it is, only in a batch with that file.
extern Algorithm butterfly(), halving_doubling(), two_level_butterfly(), hierarchical(), ring(),
    tree(), ps_central(), ps_sharded(), shared(), torus(), hamiltonian(), swing(), shift();

std::span<const Algorithm> catalogue() {
  using enum Collective;
  static const std::vector every{allreduce, reduce_scatter, allgather, broadcast, alltoall};
  static const std::vector<Algorithm> rows{
      butterfly(),
      halving_doubling(),
      two_level_butterfly(),
      hierarchical(),
      ring(),
      tree(),
      ps_central(),
      ps_sharded(),
      shared(),
      torus(),
      hamiltonian(),
      swing(),
      shift(),
      {auto_name, "Our best choice for the size and the machine", "", "", every},
      {library_name, "The MPI library's own collective, as the baseline", "", "", every},
  };
  return rows;
}

std::span<const Algorithm> library_algorithms() {
  static const std::vector<Algorithm> rows = [] {
    std::vector<Algorithm> forced;
    for (const char* name : {"mpi:linear", "mpi:nonoverlapping", "mpi:recursive-doubling",
                             "mpi:ring", "mpi:segmented-ring", "mpi:rabenseifner"}) {
      forced.push_back({.name = name,
                        .summary = "Open MPI's allreduce, held to this algorithm",
                        .collectives = {Collective::allreduce},
                        .forced_id = static_cast<int>(forced.size()) + 1});
    }
    return forced;
  }();
  return rows;
}

const Algorithm& find_algorithm(std::string_view name) {
  const auto rows = lower(name).starts_with("mpi:") ? library_algorithms() : catalogue();
  std::vector<std::string> names;
  for (const Algorithm& algorithm : rows) names.emplace_back(algorithm.name);
  return rows[find_name(name, names, "algorithm")];
}

Problem make_problem(const Algorithm& algorithm, const Request& request) {
  if (!algorithm.serves(request.collective)) {
    std::vector<std::string> served;
    for (const Collective each : algorithm.collectives) served.emplace_back(collective_names[each]);
    fail<Unsupported>("it does only {}", list_of(served, "and"));
  }
  Problem problem{request.collective, request.groups, request.root, {}, request.grid};
  if (!problem.grid) problem.grid = Grid::squarest(problem.ranks());
  if (problem.grid->ranks() != problem.ranks()) {
    fail("the grid has {} places, and there are {}", problem.grid->ranks(),
         counted(problem.ranks(), "rank"));
  }
  if (problem.grid->dimensions() > algorithm.most_dimensions) {
    fail<Unsupported>("it needs a grid of at most {} dimensions, not {}", algorithm.most_dimensions,
                      problem.grid->dimensions());
  }
  if (request.root < 0 || request.root >= problem.ranks()) {
    fail("the root must be a rank from 0 to {}, not {}", problem.ranks() - 1, request.root);
  }
  if (algorithm.pick_servers) {
    const int servers = request.servers.value_or(0);
    if (request.servers && servers < 1) fail("{} is too few servers", servers);
    if (servers >= problem.ranks()) {
      fail<Unsupported>("{} would leave no worker among {}", counted(servers, "dedicated server"),
                        counted(problem.ranks(), "rank"));
    }
    problem.servers = algorithm.pick_servers(request.groups, request.servers);
    std::sort(problem.servers.begin(), problem.servers.end());
  }
  return problem;
}

}  // namespace gradex
