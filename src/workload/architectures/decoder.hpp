#pragma once

#include <functional>
#include <optional>

#include "workload/architectures/transformers.hpp"

namespace gradex::workload {

/// DeepSeek's multi-head latent attention.
struct LatentAttention {
  std::size_t query_rank = 0;  ///< 0 for queries that are not compressed.
  std::size_t key_rank = 0;
  std::size_t plain_size = 0;
  std::size_t rotary_size = 0;
  std::size_t value_size = 0;
};

struct ExpertShape {
  std::size_t count = 0;
  std::size_t chosen = 0;  ///< Active experts per token.
  std::size_t inner = 0;
  std::size_t shared = 0;
  bool router_first = true;
  bool mixtral_names = false;
  std::function<bool(std::size_t layer)> in_layer = [](std::size_t) { return true; };
};

/// Qwen3-VL's image encoder.
struct VisionShape {
  std::size_t depth = 0;
  std::size_t width = 0;
  std::size_t inner = 0;
  std::size_t patch_inputs = 0;
  std::size_t positions = 0;
  std::size_t merged = 0;  ///< Patches per token.
  std::size_t output = 0;
  std::size_t deep_mergers = 0;
};

/// The shape of Llama and of the families that derive from it.
struct DecoderShape : TransformerShape {
  std::size_t key_heads = 0;
  std::size_t head_size = 0;
  Bias input_bias = Bias::without;
  Bias output_bias = Bias::without;
  Bias mlp_bias = Bias::without;
  bool head_norms = false;
  bool mlp_norms = false;
  bool fused = false;  ///< One matrix for queries, keys and values, and one for gate and up.
  std::optional<LatentAttention> latent;
  std::optional<ExpertShape> experts;
  std::optional<VisionShape> vision;
};

Model decoder(const std::string& name, const DecoderShape& shape, int sequence);

}  // namespace gradex::workload
