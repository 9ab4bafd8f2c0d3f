// One function for each family reads its config.json as the family's classes in transformers do.
// The defaults are those of transformers 5.17. They matter because save_pretrained may leave out
// every key that has its default value, which is usual in a nested text_config.
#include "workload/files/hf_families.hpp"

#include <algorithm>
#include <array>

namespace gradex::workload {
namespace {

constexpr std::size_t max_layers = 10'000;

TransformerShape common_shape(const Config& config) {
  return {.vocabulary = config.size("vocab_size"),
          .width = config.size("hidden_size"),
          .inner = config.size("intermediate_size"),
          .heads = config.size("num_attention_heads"),
          .layers = config.size("num_hidden_layers", 1, max_layers),
          .tied = config.flag("tie_word_embeddings")};
}

DecoderShape grouped_query(const Config& config) {
  DecoderShape shape{common_shape(config)};
  if (config.has("num_key_value_heads")) {
    config.require_multiple("num_attention_heads", "num_key_value_heads");
  }
  if (!config.has("head_dim")) config.require_multiple("hidden_size", "num_attention_heads");
  shape.key_heads = config.size_or("num_key_value_heads", shape.heads);
  shape.head_size = config.has("head_dim") ? config.size("head_dim") : shape.width / shape.heads;
  return shape;
}

DecoderShape with_attention_bias(DecoderShape shape, const Config& config) {
  shape.input_bias = shape.output_bias = config.bias("attention_bias");
  return shape;
}

/// Returns nothing for a dense model, whose count of experts is null or 0.
std::optional<ExpertShape> experts_from(const Config& config, const std::string& count_key,
                                        const std::string& inner_key) {
  const std::size_t count = config.size_or(count_key, 0);
  if (count == 0) return std::nullopt;
  return ExpertShape{.count = count,
                     .chosen = config.size("num_experts_per_tok", 1, count),
                     .inner = config.size(inner_key)};
}

FamilyShape llama_family(const Config& config) {
  DecoderShape shape = with_attention_bias(grouped_query(config), config);
  shape.mlp_bias = config.bias("mlp_bias");
  return {.shape = shape};
}

FamilyShape mistral_family(const Config& config) { return {.shape = grouped_query(config)}; }

FamilyShape mixtral_family(const Config& config) {
  DecoderShape shape = grouped_query(config);
  shape.experts = experts_from(config, config.spelling("num_local_experts", "num_experts"),
                               "intermediate_size");
  if (!shape.experts) fail("a mixtral model needs experts; set 'num_local_experts'");
  shape.experts->mixtral_names = true;
  return {.shape = shape};
}

FamilyShape phi3_family(const Config& config) {
  DecoderShape shape = grouped_query(config);
  shape.fused = true;
  return {.shape = shape};
}

template <int Generation>
FamilyShape gemma_family(const Config& config) {
  DecoderShape shape = with_attention_bias(grouped_query(config), config);
  shape.tied = config.flag("tie_word_embeddings", true);
  shape.mlp_norms = Generation >= 2;
  shape.head_norms = Generation >= 3;
  return {.shape = shape};
}

FamilyShape qwen2_family(const Config& config) {
  DecoderShape shape = grouped_query(config);
  shape.input_bias = Bias::with;
  return {.shape = shape};
}

FamilyShape qwen3_family(const Config& config) {
  DecoderShape shape = with_attention_bias(grouped_query(config), config);
  shape.head_norms = true;
  return {.shape = shape};
}

FamilyShape qwen3_moe_family(const Config& config) {
  DecoderShape shape = qwen3_family(config).shape;
  shape.experts = experts_from(config, config.spelling("num_experts", "num_local_experts"),
                               "moe_intermediate_size");
  if (shape.experts) {
    shape.experts->in_layer = [every = config.size_or("decoder_sparse_step", 1),
                               dense = config.numbers("mlp_only_layers")](std::size_t layer) {
      return (layer + 1) % every == 0 && !dense.contains(layer);
    };
  }
  return {.shape = shape};
}

template <int Version>
FamilyShape deepseek_family(const Config& config) {
  DecoderShape shape = with_attention_bias({common_shape(config)}, config);
  if (Version == 2) shape.mlp_bias = config.bias("mlp_bias");
  shape.latent = {config.size_or("q_lora_rank", 0), config.size("kv_lora_rank"),
                  config.size("qk_nope_head_dim"), config.size("qk_rope_head_dim"),
                  config.size("v_head_dim")};
  const std::string count_key =
      config.spelling("n_routed_experts", Version == 2 ? "num_experts" : "num_local_experts");
  shape.experts = experts_from(config, count_key, "moe_intermediate_size");
  if (shape.experts) {
    shape.experts->shared = config.size_or("n_shared_experts", 0);
    shape.experts->router_first = false;
    shape.experts->in_layer = [first = config.size_or("first_k_dense_replace", 0),
                               every = config.size_or("moe_layer_freq", 1)](std::size_t layer) {
      return layer >= first && layer % every == 0;
    };
  }
  return {.shape = shape};
}

FamilyShape bert_family(const Config& config) {
  config.require_multiple("hidden_size", "num_attention_heads");
  DecoderShape shape{common_shape(config)};
  shape.positions = config.size("max_position_embeddings");
  shape.tied = config.flag("tie_word_embeddings", true);
  return {Backbone::bert, shape, config.size_or("type_vocab_size", 2)};
}

FamilyShape gpt2_family(const Config& config) {
  const std::string width_key = config.spelling("n_embd", "hidden_size");
  const std::string heads_key = config.spelling("n_head", "num_attention_heads");
  config.require_multiple(width_key, heads_key);
  const std::size_t width = config.size(width_key);
  const TransformerShape shape{
      .vocabulary = config.size("vocab_size"),
      .width = width,
      .inner = config.size_or("n_inner", 4 * width),
      .heads = config.size(heads_key),
      .layers = config.size(config.spelling("n_layer", "num_hidden_layers"), 1, max_layers),
      .positions = config.size(config.spelling("n_positions", "max_position_embeddings")),
      .tied = config.flag("tie_word_embeddings", true)};
  return {Backbone::gpt2, {shape}};
}

constexpr std::array common_keys{"vocab_size",        "hidden_size",         "intermediate_size",
                                 "num_hidden_layers", "num_attention_heads", "num_key_value_heads",
                                 "head_dim"};

struct Family {
  std::vector<std::string> types;  ///< The model_type and its aliases.
  FamilyShape (*read)(const Config&);
  std::array<int, common_keys.size()> common_defaults;  ///< 0 where a key has none.
  std::string_view other_defaults = "{}";
};

const std::vector<Family>& families() {
  static const std::vector<Family> rows{
      {{"bert"}, bert_family, {30522, 768, 3072, 12, 12}, R"({"max_position_embeddings": 512})"},
      {{"deepseek_v2"},
       deepseek_family<2>,
       {102400, 4096, 11008, 32, 32},
       R"({"q_lora_rank": 1536, "kv_lora_rank": 512, "qk_nope_head_dim": 128,
           "qk_rope_head_dim": 64, "v_head_dim": 128, "n_routed_experts": 64,
           "n_shared_experts": 2, "moe_intermediate_size": 1407})"},
      {{"deepseek_v3", "kimi_k2"},
       deepseek_family<3>,
       {129280, 7168, 18432, 61, 128},
       R"({"q_lora_rank": 1536, "kv_lora_rank": 512, "qk_nope_head_dim": 128,
           "qk_rope_head_dim": 64, "v_head_dim": 128, "n_routed_experts": 256,
           "n_shared_experts": 1, "moe_intermediate_size": 2048, "num_experts_per_tok": 8,
           "first_k_dense_replace": 3})"},
      {{"gemma"}, gemma_family<1>, {256000, 3072, 24576, 28, 16, 16, 256}},
      {{"gemma2"}, gemma_family<2>, {256000, 2304, 9216, 26, 8, 4, 256}},
      {{"gemma3_text"}, gemma_family<3>, {262208, 2304, 9216, 26, 8, 4, 256}},
      {{"gpt2", "gpt-sw3"},
       gpt2_family,
       {50257},
       R"({"n_embd": 768, "n_head": 12, "n_layer": 12, "n_positions": 1024})"},
      {{"llama"}, llama_family, {32000, 4096, 11008, 32, 32}},
      {{"ministral3"}, mistral_family, {131072, 4096, 14336, 34, 32, 8, 128}},
      {{"mistral", "ministral"}, mistral_family, {32000, 4096, 14336, 32, 32, 8}},
      {{"mixtral"},
       mixtral_family,
       {32000, 4096, 14336, 32, 32, 8},
       R"({"num_local_experts": 8, "num_experts_per_tok": 2})"},
      {{"phi3"}, phi3_family, {32064, 3072, 8192, 32, 32}},
      {{"qwen2"}, qwen2_family, {151936, 4096, 22016, 32, 32, 32}},
      {{"qwen2_vl_text", "qwen2_5_vl_text"}, qwen2_family, {152064, 8192, 29568, 80, 64, 8}},
      {{"qwen3", "qwen3_vl_text"}, qwen3_family, {151936, 4096, 22016, 32, 32, 32, 128}},
      {{"qwen3_moe"},
       qwen3_moe_family,
       {151936, 2048, 6144, 24, 32, 4},
       R"({"num_experts": 128, "num_experts_per_tok": 8, "moe_intermediate_size": 768})"},
      {{"qwen3_vl_moe_text"},
       qwen3_moe_family,
       {151936, 2048, 5632, 24, 16, 16},
       R"({"num_experts": 60, "num_experts_per_tok": 4, "moe_intermediate_size": 1408})"}};
  return rows;
}

}  // namespace

std::vector<std::string> family_names() {
  std::vector<std::string> names;
  for (const Family& family : families()) {
    names.insert(names.end(), family.types.begin(), family.types.end());
  }
  return names;
}

FamilyShape read_family(const std::string& type, const Config& config) {
  const Family& family =
      *std::find_if(families().begin(), families().end(), [&](const Family& row) {
        return std::find(row.types.begin(), row.types.end(), type) != row.types.end();
      });
  Json defaults = Json::parse(family.other_defaults);
  for (std::size_t i = 0; i < common_keys.size(); ++i) {
    if (family.common_defaults[i] > 0) defaults[common_keys[i]] = family.common_defaults[i];
  }
  return family.read(config.with_defaults(std::move(defaults)));
}

VisionShape read_vision(const Config& config) {
  const Config vision = config.with_defaults(Json::parse(R"({
      "depth": 27, "hidden_size": 1152, "intermediate_size": 4304, "in_channels": 3,
      "patch_size": 16, "temporal_patch_size": 2, "spatial_merge_size": 2, "out_hidden_size": 3584,
      "num_position_embeddings": 2304, "deepstack_visual_indexes": [8, 16, 24]})"));
  const std::size_t patch = vision.size("patch_size", 1, 1024);
  const std::size_t merge = vision.size("spatial_merge_size", 1, 1024);
  return {.depth = vision.size("depth", 1, max_layers),
          .width = vision.size("hidden_size"),
          .inner = vision.size("intermediate_size"),
          .patch_inputs = vision.size("in_channels", 1, 1024) *
                          vision.size("temporal_patch_size", 1, 1024) * patch * patch,
          .positions = vision.size("num_position_embeddings"),
          .merged = merge * merge,
          .output = vision.size("out_hidden_size"),
          .deep_mergers = vision.numbers("deepstack_visual_indexes").size()};
}

}  // namespace gradex::workload
