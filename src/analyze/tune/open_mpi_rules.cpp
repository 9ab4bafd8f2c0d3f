#include "analyze/tune/open_mpi_rules.hpp"

#include <fmt/format.h>

#include <map>

namespace gradex::analyze {

std::vector<Choice> one_shape_for_each_size(std::vector<Choice> choices) {
  std::map<int, comm::JobShape> kept;
  for (const Choice& choice : choices)
    kept.insert_or_assign(choice.rule.shape.ranks, choice.rule.shape);
  std::erase_if(choices, [&](const Choice& choice) {
    return kept.at(choice.rule.shape.ranks) != choice.rule.shape;
  });
  return choices;
}

std::string open_mpi_rules(std::span<const Choice> choices, std::size_t ring_segment_bytes) {
  constexpr int allreduce_id = 2;
  // Open MPI applies a communicator size's rules up to the next listed size, and likewise for
  // message sizes. Algorithm 0 selects the library's default.
  std::map<int, std::map<std::size_t, const comm::Algorithm*>> groups{{1, {}}};
  for (const Choice& choice : choices) {
    const comm::SelectionRule& rule = choice.rule;
    groups[rule.shape.ranks][rule.from_bytes] = rule.algorithm;
    groups[rule.shape.ranks].try_emplace(rule.to_bytes + 1);
    groups.try_emplace(rule.shape.ranks + 1);
  }
  std::string text = fmt::format("1 # collective\n{} # allreduce\n{} # communicator sizes\n",
                                 allreduce_id, groups.size());
  for (auto& [ranks, rows] : groups) {
    rows.try_emplace(0);
    text += fmt::format("{} # ranks\n{} # rows: from bytes, algorithm, fan-out, segment bytes\n",
                        ranks, rows.size());
    for (const auto& [bytes, algorithm] : rows) {
      const int id = algorithm ? algorithm->open_mpi_id : 0;
      text += fmt::format("{} {} 0 {} # {}\n", bytes, id, id == 0 ? 0 : ring_segment_bytes,
                          id == 0 ? "its own decision" : algorithm->name);
    }
  }
  return text;
}

}  // namespace gradex::analyze
