#include <algorithm>
#include <set>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "workload/architectures/decoder.hpp"
#include "workload/files/json_config.hpp"
#include "workload/files/readers.hpp"

namespace gradex {
namespace {

constexpr std::size_t most_layers = 10'000;

TransformerShape common_shape(const Config& config) {
  return {.vocabulary = config.size("vocab_size"),
          .width = config.size("hidden_size"),
          .inner = config.size("intermediate_size"),
          .heads = config.size("num_attention_heads"),
          .layers = config.size("num_hidden_layers", 1, most_layers)};
}

/// Keys whose default differs from one family to the next are not defaulted.
enum class Stated { nothing, key_heads, head_size_too };

DecoderShape grouped_query(const Config& config, Stated stated) {
  DecoderShape shape{common_shape(config)};
  shape.tied = config.flag("tie_word_embeddings", false);
  shape.key_heads = shape.heads;
  if (stated != Stated::nothing || config.has("num_key_value_heads")) {
    config.require_multiple("num_attention_heads", "num_key_value_heads");
    shape.key_heads = config.size("num_key_value_heads");
  }
  if (stated == Stated::head_size_too || config.has("head_dim")) {
    shape.head_size = config.size("head_dim");
  } else {
    config.require_multiple("hidden_size", "num_attention_heads");
    shape.head_size = shape.width / shape.heads;
  }
  return shape;
}

DecoderShape with_attention_bias(DecoderShape shape, const Config& config) {
  shape.input_bias = shape.output_bias = config.bias("attention_bias");
  return shape;
}

ExpertShape experts_from(const Config& config, const std::string& count, const std::string& inner) {
  return {.count = config.size(count),
          .chosen = config.size("num_experts_per_tok", 1, config.size(count)),
          .inner = config.size(inner)};
}

DecoderShape llama_family(const Config& config) {
  DecoderShape shape = with_attention_bias(grouped_query(config, Stated::nothing), config);
  shape.mlp_bias = config.bias("mlp_bias");
  return shape;
}

DecoderShape mistral_family(const Config& config) {
  return grouped_query(config, Stated::key_heads);
}

DecoderShape mixtral_family(const Config& config) {
  DecoderShape shape = mistral_family(config);
  shape.experts = experts_from(config, "num_local_experts", "intermediate_size");
  shape.experts->mixtral_names = true;
  return shape;
}

DecoderShape phi3_family(const Config& config) {
  DecoderShape shape = grouped_query(config, Stated::nothing);
  shape.fused = true;
  return shape;
}

DecoderShape gemma_family(const Config& config) {
  DecoderShape shape = with_attention_bias(grouped_query(config, Stated::head_size_too), config);
  shape.tied = config.flag("tie_word_embeddings", true);
  shape.mlp_norms = config.type() == "gemma2";
  return shape;
}

DecoderShape qwen2_family(const Config& config) {
  DecoderShape shape = mistral_family(config);
  shape.input_bias = Bias::with;
  return shape;
}

DecoderShape qwen3_family(const Config& config) {
  DecoderShape shape = with_attention_bias(grouped_query(config, Stated::head_size_too), config);
  shape.head_norms = true;
  return shape;
}

DecoderShape qwen3_moe_family(const Config& config) {
  DecoderShape shape = qwen3_family(config);
  shape.experts = experts_from(config, "num_experts", "moe_intermediate_size");
  shape.experts->in_layer = [every = config.size_or("decoder_sparse_step", 1),
                             dense = config.has("mlp_only_layers")
                                         ? config.numbers("mlp_only_layers")
                                         : std::set<std::size_t>{}](std::size_t layer) {
    return (layer + 1) % every == 0 && !dense.contains(layer);
  };
  return shape;
}

DecoderShape deepseek_family(const Config& config) {
  DecoderShape shape = with_attention_bias({common_shape(config)}, config);
  shape.tied = config.flag("tie_word_embeddings", false);
  shape.latent = {config.size_or("q_lora_rank", 0), config.size("kv_lora_rank"),
                  config.size("qk_nope_head_dim"), config.size("qk_rope_head_dim"),
                  config.size("v_head_dim")};
  shape.experts = experts_from(config, "n_routed_experts", "moe_intermediate_size");
  shape.experts->shared = config.size("n_shared_experts", 0);
  shape.experts->router_first = false;
  shape.experts->in_layer = [first = config.size("first_k_dense_replace", 0),
                             every = config.size_or("moe_layer_freq", 1)](std::size_t layer) {
    return layer >= first && layer % every == 0;
  };
  return shape;
}

constexpr std::array<std::pair<std::string_view, DecoderShape (*)(const Config&)>, 12>
    decoder_families{{{"deepseek_v2", deepseek_family},
                      {"deepseek_v3", deepseek_family},
                      {"gemma", gemma_family},
                      {"gemma2", gemma_family},
                      {"llama", llama_family},
                      {"mistral", mistral_family},
                      {"mixtral", mixtral_family},
                      {"phi3", phi3_family},
                      {"qwen2", qwen2_family},
                      {"qwen3", qwen3_family},
                      {"qwen3_moe", qwen3_moe_family},
                      {"qwen3_vl_text", qwen3_family}}};

DecoderShape decoder_shape(const Config& config) {
  std::vector<std::string> known{"bert", "gpt2", "qwen3_vl"};
  for (const auto& [type, shape_of] : decoder_families) {
    if (type == config.type()) return shape_of(config);
    known.emplace_back(type);
  }
  std::sort(known.begin(), known.end());
  fail(
      "the architecture '{}' is unknown, and is not guessed at. {}ist its tensors in a CSV, as "
      "docs/models.md shows. Known are {}",
      excerpt(config.type()),
      config.has("text_config") ? "--text-only counts its language model alone; or l" : "L",
      list_of(known, "and"));
}

VisionShape vision_shape(const Config& config) {
  const std::size_t patch = config.size("patch_size", 1, 1024);
  const std::size_t merge = config.size("spatial_merge_size", 1, 1024);
  return {.depth = config.size("depth", 1, most_layers),
          .width = config.size("hidden_size"),
          .inner = config.size("intermediate_size"),
          .patch_inputs = config.size("in_channels", 1, 1024) *
                          config.size("temporal_patch_size", 1, 1024) * patch * patch,
          .positions = config.size("num_position_embeddings"),
          .merged = merge * merge,
          .output = config.size("out_hidden_size"),
          .deep_mergers = config.numbers("deepstack_visual_indexes").size()};
}

Model nested_model(const std::string& name, const Config& config, const ModelOptions& options) {
  DecoderShape shape = decoder_shape(config.inside("text_config"));
  shape.tied = config.flag("tie_word_embeddings", shape.tied);
  if (!options.text_only) shape.vision = vision_shape(config.inside("vision_config"));
  Model model = decoder(name, shape, options.sequence);
  if (options.text_only) model.notes.emplace_back("Only the language model is counted.");
  return model;
}

Model configured_model(const std::string& name, const Config& config, const ModelOptions& options) {
  const std::string type = config.type();
  if (type == "qwen3_vl" || (options.text_only && config.has("text_config"))) {
    return nested_model(name, config, options);
  }
  if (config.flag("add_cross_attention", false)) {
    fail("cross-attention is not built; list the tensors in a CSV, as docs/models.md shows");
  }
  if (type == "bert") {
    config.require_multiple("hidden_size", "num_attention_heads");
    TransformerShape shape = common_shape(config);
    shape.positions = config.size("max_position_embeddings");
    return bert(name, shape, config.size_or("type_vocab_size", 2), options.sequence);
  }
  if (type == "gpt2") {
    config.require_multiple("n_embd", "n_head");
    const std::size_t width = config.size("n_embd");
    return gpt2(name,
                {config.size("vocab_size"), width, config.size_or("n_inner", 4 * width),
                 config.size("n_head"), config.size("n_layer", 1, most_layers),
                 config.size("n_positions"), config.flag("tie_word_embeddings", true)},
                options.sequence);
  }
  Model model = decoder(name, decoder_shape(config), options.sequence);
  if (config.size_or("num_nextn_predict_layers", 0) > 0) {
    model.notes.emplace_back("Multi-token prediction layers are left out, as transformers does.");
  }
  return model;
}

}  // namespace

Model parse_hf_config(const TextFile& file, const ModelOptions& options) {
  return blame(file.name(), [&] {
    const Json object = parse_config(file);
    if (!object.is_object()) fail("a config is one JSON object, with a key 'model_type'");
    return configured_model(file.name(), {object, ""}, options);
  });
}

}  // namespace gradex
