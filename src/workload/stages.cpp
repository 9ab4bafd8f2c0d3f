#include "workload/stages.hpp"

#include "core/errors.hpp"
#include "core/ranges.hpp"

namespace gradex::workload {
namespace {

/// The first layer of each stage, and the end of the last.
std::vector<std::size_t> stage_starts(const Model& model, int stages) {
  std::vector<double> before{0};
  for (const Layer& layer : model.layers) before.push_back(before.back() + layer.work());
  std::vector<std::size_t> starts{0};
  for (int stage = 1; stage < stages; ++stage) {
    const double wanted = before.back() * stage / stages;
    const std::size_t last = model.layers.size() - (stages - stage);
    std::size_t start = starts.back() + 1;
    while (start < last && before[start + 1] - wanted < wanted - before[start]) ++start;
    starts.push_back(start);
  }
  starts.push_back(model.layers.size());
  return starts;
}

Layer shard_of(const Layer& whole, const Model& model, const Layout& layout) {
  const int shards = layout[Axis::operators];
  const int expert_ranks = layout[Axis::expert];
  Layer layer = whole;
  std::erase_if(layer.tensors, [&](const Tensor& tensor) {
    return tensor.expert >= 0 && tensor.expert >= model.experts / expert_ranks;
  });
  for (Tensor& tensor : layer.tensors) {
    // An expert also serves the tokens of the other ranks along its axis.
    if (tensor.expert >= 0) tensor.work *= expert_ranks;
    if (!tensor.split) continue;
    tensor.elements = ceil_div<std::size_t>(tensor.elements, shards);
    tensor.work /= shards;
  }
  layer.other_work /= shards;
  layer.kept_split /= shards;
  if (shards == 1) layer.operator_sums = 0;
  if (expert_ranks == 1) layer.alltoalls = 0;
  return layer;
}

}  // namespace

std::string misfit(const Model& model, const Layout& layout) {
  const int stages = layout[Axis::pipeline];
  if (stages > 1 && !model.knows_activations()) {
    return fmt::format("{} gives no activation sizes, so it cannot be split into pipeline stages",
                       model.name);
  }
  if (stages > std::ssize(model.layers)) {
    return fmt::format("{} can be cut into at most {} stages, not {}", model.name,
                       model.layers.size(), stages);
  }
  for (const auto& [axis, parts, what] :
       {std::tuple{Axis::operators, model.heads, "attention heads"},
        {Axis::expert, model.experts, "experts"}}) {
    if (layout[axis] == 1 || (parts > 0 && parts % layout[axis] == 0)) continue;
    if (parts == 0)
      return fmt::format("{} has no {} for the {} axis to divide", model.name, what,
                         axis_names[axis]);
    return fmt::format("{}={} does not divide the {} {} of {}", axis_names[axis], layout[axis],
                       parts, what, model.name);
  }
  return "";
}

std::vector<Layer> stage_layers(const Model& model, const Layout& layout, int stage) {
  const std::vector<std::size_t> starts = stage_starts(model, layout[Axis::pipeline]);
  std::vector<Layer> layers;
  for (std::size_t i = starts[stage]; i < starts[stage + 1]; ++i) {
    layers.push_back(shard_of(model.layers[i], model, layout));
  }
  return layers;
}

}  // namespace gradex::workload
