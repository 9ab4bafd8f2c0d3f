#include "workload/architectures/transformers.hpp"

#include <fmt/format.h>

namespace gradex {
namespace {

constexpr double transformer_flops = 120e12;

/// Queries, keys, values, their result, and the feed-forward part around its activation.
std::size_t kept_in_plain_block(const TransformerShape& shape) {
  return 4 * shape.width + 2 * shape.inner;
}

}  // namespace

LayerBuilder begin_transformer(const std::string& name, const TransformerShape& shape, int sequence,
                               int batch) {
  LayerBuilder net{name, transformer_flops, batch};
  net.model().sequence = sequence > 0 ? sequence : static_cast<int>(shape.positions);
  net.model().heads = static_cast<int>(shape.heads);
  net.begin("", net.model().sequence).output = net.model().sequence * shape.width;
  return net;
}

void finish_block(LayerBuilder& net, std::size_t width, std::size_t attended,
                  std::size_t kept_inside) {
  const double tokens = net.positions;
  Layer& layer = net.layer();
  layer.output = static_cast<std::size_t>(tokens) * width;
  layer.operator_sums = 2;
  layer.other_work = 2 * tokens * tokens * static_cast<double>(attended);
  // The input and output of two norms. Attention scores are recomputed, as in FlashAttention.
  layer.kept_whole = 4 * static_cast<double>(layer.output);
  layer.kept_split = tokens * static_cast<double>(kept_inside);
}

void add_head(LayerBuilder& net, const TransformerShape& shape) {
  const double logits = net.positions * static_cast<double>(shape.vocabulary);
  if (shape.tied) {
    net.layer().other_work = logits * static_cast<double>(shape.width);
  } else {
    net.linear("lm_head", shape.width, shape.vocabulary, Bias::without);
  }
  net.layer().kept_split = 2 * logits;
}

Model bert(const std::string& name, const TransformerShape& shape, std::size_t segments,
           int sequence) {
  const std::size_t width = shape.width;
  LayerBuilder net = begin_transformer(name, shape, sequence, 16);
  net.embedding("embeddings.word_embeddings", shape.vocabulary, width);
  net.tensor("embeddings.position_embeddings.weight", {shape.positions, width});
  net.tensor("embeddings.token_type_embeddings.weight", {segments, width});
  net.norm("embeddings.LayerNorm", width, Bias::with);
  for (std::size_t i = 0; i < shape.layers; ++i) {
    net.begin(fmt::format("encoder.layer.{}.", i), net.positions);
    for (const char* part : {"self.query", "self.key", "self.value", "output.dense"}) {
      net.linear(fmt::format("attention.{}", part), width, width, Bias::with);
    }
    net.norm("attention.output.LayerNorm", width, Bias::with);
    net.linear("intermediate.dense", width, shape.inner, Bias::with);
    net.linear("output.dense", shape.inner, width, Bias::with);
    net.norm("output.LayerNorm", width, Bias::with);
    finish_block(net, width, width, kept_in_plain_block(shape));
  }
  net.begin("", 1);
  net.linear("pooler.dense", width, width, Bias::with);
  net.model().notes.emplace_back("The encoder and its pooler are counted, and no task's head.");
  return std::move(net.model());
}

Model gpt2(const std::string& name, const TransformerShape& shape, int sequence) {
  const std::size_t width = shape.width;
  LayerBuilder net = begin_transformer(name, shape, sequence, 8);
  net.embedding("transformer.wte", shape.vocabulary, width);
  net.tensor("transformer.wpe.weight", {shape.positions, width});
  for (std::size_t i = 0; i < shape.layers; ++i) {
    net.begin(fmt::format("transformer.h.{}.", i), net.positions);
    net.norm("ln_1", width, Bias::with);
    net.linear("attn.c_attn", width, 3 * width, Bias::with);
    net.linear("attn.c_proj", width, width, Bias::with);
    net.norm("ln_2", width, Bias::with);
    net.linear("mlp.c_fc", width, shape.inner, Bias::with);
    net.linear("mlp.c_proj", shape.inner, width, Bias::with);
    finish_block(net, width, width, kept_in_plain_block(shape));
  }
  net.begin("", net.positions);
  net.norm("transformer.ln_f", width, Bias::with);
  add_head(net, shape);
  return std::move(net.model());
}

}  // namespace gradex
