#pragma once

#include "workload/architectures/decoder.hpp"
#include "workload/files/json_config.hpp"

namespace gradex::workload {

/// The values of model_type that `read_family` knows.
std::vector<std::string> family_names();

enum class Backbone { decoder, bert, gpt2 };

/// The sizes in a text model's config. BERT and GPT-2 use only the `TransformerShape` part.
struct FamilyShape {
  Backbone backbone = Backbone::decoder;
  DecoderShape shape;
  std::size_t token_types = 0;  ///< Only BERT has these.
};

/// Reads `config` with the defaults of the transformers config class for `type`, which must be one
/// of `family_names()`.
FamilyShape read_family(const std::string& type, const Config& config);

/// Reads the vision_config of Qwen3-VL.
VisionShape read_vision(const Config& config);

}  // namespace gradex::workload
