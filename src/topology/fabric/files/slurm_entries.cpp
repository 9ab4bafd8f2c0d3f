#include "topology/fabric/files/slurm_entries.hpp"

#include <bit>

#include "core/text.hpp"
#include "topology/fabric/hostlist.hpp"
#include "topology/fabric/wiring.hpp"

namespace gradex::topology {

void SlurmEntries::add(SlurmEntry entry) {
  constexpr std::size_t max_listed_names = 1 << 20;
  if (entry.name.empty() || entry.name.size() > max_host_name_length ||
      entry.name.find_first_of(" \t\n,[]") != npos) {
    fail("'{}' is not one name; give each switch or block one, like s0", excerpt(entry.name));
  }
  listed_names += entry.nodes.size() + entry.switches.size();
  if (listed_names > max_listed_names || entries.size() >= max_switches) {
    fail("the file is past the limit of {} switches or {} listed names; check its ranges",
         max_switches, max_listed_names);
  }
  entries.push_back(std::move(entry));
}

std::vector<int> parse_block_sizes(std::string_view list) {
  std::vector<int> sizes;
  for (const auto& field : split(list, ',')) {
    const int size = with_context("BlockSizes", [&] { return parse_int(field, 1, max_endpoints); });
    if (!sizes.empty() && (size <= sizes.back() || size % sizes.back() != 0 ||
                           !std::has_single_bit(static_cast<unsigned>(size / sizes.back())))) {
      fail("BlockSizes: {} cannot follow {}; make each 2, 4, 8, ... times the one before", size,
           sizes.back());
    }
    sizes.push_back(size);
  }
  return sizes;
}

std::string_view indentation_of(const TextFile& file, const TextLine& line) {
  const std::string_view before{file.text().data(), line.text.data()};
  std::size_t start = before.find_last_not_of(" \t") + 1;
  // One space belongs to the rank label of `srun -l`, as in "0: ".
  const bool labelled =
      start >= 2 && start < before.size() && before[start - 1] == ':' && before[start - 2] != '>';
  if (labelled) ++start;
  return before.substr(start);
}

}  // namespace gradex::topology
