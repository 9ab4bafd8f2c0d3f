#include "measure/dispatch/examples.hpp"

#include "core/errors.hpp"

namespace gradex::measure {
namespace {

constexpr std::string_view two_islands = R"(
[[island]]
name = "west"

[[island]]
name = "east"
)";

constexpr std::string_view multitask_graph = R"(# A text and an image encoder, shared by four tasks.
name = "multitask"
runs = 20
{islands}
[[component]]
name = "image"
shards = {wide}
compute = "6ms"
output = "16K"
collective = "allreduce"

[[component]]
name = "text"
shards = {wide}
compute = "2ms"
output = "8K"
collective = "allreduce"

[[component]]
name = "decoder"
shards = {narrow}
compute = "2ms"

[[component]]
name = "head"
shards = {narrow}
compute = "2ms"

[[task]]
name = "caption"
graph = "image -> decoder"

[[task]]
name = "classify"
graph = "image -> head"

[[task]]
name = "retrieve"
graph = "text, image -> head"

[[task]]
name = "translate"
graph = "text -> decoder"
)";

constexpr std::string_view shares_graph =
    R"(# Three tasks that want an encoder's time in the ratio 1:2:4.
name = "shares"
runs = 60
{islands}
[[component]]
name = "encoder"
shards = {wide}
compute = "2ms"
output = "8K"
collective = "allreduce"

[[component]]
name = "head"
shards = {wide}
compute = "1ms"

[[task]]
name = "one"
share = 1
graph = "encoder -> head"

[[task]]
name = "two"
share = 2
graph = "encoder -> head"

[[task]]
name = "four"
share = 4
graph = "encoder -> head"
)";

std::string pipeline_graph(int ranks) {
  constexpr int max_stages = 16;
  int stages = std::min(ranks, max_stages);
  while (ranks % stages != 0 && stages > min_example_ranks) --stages;
  std::string text =
      "# Equal stages, each on an island of its own. A run is a microbatch.\nname = "
      "\"pipeline\"\nruns = 16\n";
  std::string path;
  for (int stage = 0; stage < stages; ++stage) {
    text += fmt::format(R"(
[[island]]
name = "island{0}"

[[component]]
name = "stage{0}"
island = "island{0}"
shards = {1}
compute = "8ms"
output = "8K"
)",
                        stage, ranks / stages);
    path += fmt::format("{}stage{}", stage == 0 ? "" : " -> ", stage);
  }
  return text + fmt::format("\n[[task]]\nname = \"train\"\ngraph = \"{}\"\n", path);
}

}  // namespace

std::string example_graph(GraphExample example, int ranks) {
  if (ranks < min_example_ranks) {
    fail(
        "the built-in examples need {0} ranks or more; start them as in 'mpirun --oversubscribe -n "
        "{0} gradex dispatch', or name a file",
        min_example_ranks);
  }
  if (example == GraphExample::pipeline) return pipeline_graph(ranks);
  const int wide = ranks / 2;
  return fmt::format(fmt::runtime(example == GraphExample::shares ? shares_graph : multitask_graph),
                     fmt::arg("islands", two_islands), fmt::arg("wide", wide),
                     fmt::arg("narrow", wide % 2 == 0 ? wide / 2 : wide));
}

}  // namespace gradex::measure
