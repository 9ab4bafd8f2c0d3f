// Sizes and A100 times are those of the HammingMesh authors' proxies (spcl/DNN-cpp-proxies).
// Work is seconds of a forward pass.
#include "workload/architectures/proxies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/ranges.hpp"

namespace gradex::workload {
namespace {

constexpr int gpt3_stages = 96;
constexpr std::size_t gpt3_activations = 25'165'824;
constexpr std::size_t gpt3_attention = 603'979'776;
constexpr std::size_t gpt3_mlp = 1'207'959'552;
constexpr int gpt3_shards = 4;
constexpr int gpt3_experts = 16;

Model proxy_named(std::string name) {
  return {.name = std::move(name), .work_rate = 1, .work_basis = "the proxy's own, from A100s"};
}

int largest_divisor(int of, int at_most) {
  int divisor = std::max(at_most, 1);
  while (of % divisor != 0) --divisor;
  return divisor;
}

/// Ranks go first to two stages, then to a stage's width, then to more stages, then to replicas.
Layout stages_of_width(int ranks, Axis axis, int full_width) {
  Layout layout;
  layout[axis] = largest_divisor(ranks, std::min(full_width, ranks / 2));
  layout[Axis::pipeline] = largest_divisor(ranks / layout[axis], gpt3_stages);
  layout[Axis::data] = ranks / layout.ranks();
  return layout;
}

Layout all_along(int ranks, Axis axis) {
  Layout layout;
  layout[axis] = ranks;
  return layout;
}

Model gpt3_proxy(const Layout& layout) {
  const int shards = layout[Axis::operators];
  Model model = proxy_named("gpt3");
  model.heads = shards;
  for (int stage = 0; stage < layout[Axis::pipeline]; ++stage) {
    const Tensor weights{fmt::format("layer{}", stage),
                         (gpt3_attention + gpt3_mlp) / gpt3_shards * shards, 15.9e-3 * shards,
                         true};
    model.layers.push_back({.tensors = {weights}, .output = gpt3_activations, .operator_sums = 2});
  }
  return model;
}

Model gpt3_moe_proxy(const Layout& layout) {
  Model model = proxy_named("gpt3-moe");
  model.experts = layout[Axis::expert];
  for (int stage = 0; stage < layout[Axis::pipeline]; ++stage) {
    Layer layer{.tensors = {{fmt::format("layer{}.attention", stage), gpt3_attention, 22.367e-3}},
                .output = gpt3_activations,
                .alltoalls = 2,
                .routed = gpt3_activations};
    for (int expert = 0; expert < model.experts; ++expert) {
      layer.tensors.push_back({fmt::format("layer{}.expert{}", stage, expert),
                               gpt3_mlp / gpt3_experts, 41.293e-3 / gpt3_experts / model.experts,
                               false, expert});
    }
    model.layers.push_back(std::move(layer));
  }
  return model;
}

/// Each rank has its own embedding tables, so they are treated as experts without gradients to sum.
Model dlrm_proxy(const Layout& layout) {
  Model model = proxy_named("dlrm");
  model.experts = layout[Axis::expert];
  model.bucket_per_tensor = true;
  model.layers = {{.other_work = 95e-6, .alltoalls = 1, .routed = 262'144},
                  {.tensors = {{"bottom_mlp", 49'536, 341e-6}}},
                  {.other_work = 209e-6},
                  {.tensors = {{"top_mlp", 728'065, 455e-6}}}};
  return model;
}

Model resnet152_proxy(const Layout& /*layout*/) {
  constexpr std::size_t parts = 10;
  Model model = proxy_named("resnet152-proxy");
  model.batch = 32;
  model.bucket_per_tensor = true;
  for (std::size_t part = 0; part < parts; ++part) {
    const Tensor tenth{fmt::format("part{}", part),
                       ElementRange{0, 60'192'808}.part(part, parts).count,
                       36e-3 / parts / model.batch};
    model.layers.push_back({.tensors = {tenth}});
  }
  return model;
}

}  // namespace

std::span<const Proxy> proxies() {
  static constexpr std::array<Proxy, 4> rows{{
      {"gpt3", gpt3_stages * gpt3_shards,
       [](int ranks) { return stages_of_width(ranks, Axis::operators, gpt3_shards); }, gpt3_proxy},
      {"gpt3-moe", gpt3_stages * gpt3_experts,
       [](int ranks) { return stages_of_width(ranks, Axis::expert, gpt3_experts); },
       gpt3_moe_proxy},
      {"dlrm", 128, [](int ranks) { return all_along(ranks, Axis::expert); }, dlrm_proxy},
      {"resnet152-proxy", 1024, [](int ranks) { return all_along(ranks, Axis::data); },
       resnet152_proxy},
  }};
  return rows;
}

}  // namespace gradex::workload
