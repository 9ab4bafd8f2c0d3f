#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace gradex {

struct Tensor {
  std::string name;
  std::size_t elements = 0;
  double work = 0;     ///< Of one sample's forward pass.
  bool split = false;  ///< Whether operator shards each hold a part.
  int expert = -1;
};

/// Tensors that stay together on a pipeline stage. Activations are elements for one sample.
struct Layer {
  std::vector<Tensor> tensors;
  double other_work = 0;  ///< What no tensor here accounts for: attention, or a tied head.
  double kept_whole = 0;  ///< Activations kept for the backward pass, by every operator shard.
  double kept_split = 0;  ///< Those that operator shards divide.
  std::size_t output = 0;
  int operator_sums = 0;  ///< Allreduces of the output in a pass.
  int alltoalls = 0;      ///< Of `routed` elements in a pass.
  std::size_t routed = 0;

  double work() const;
};

struct Model {
  static constexpr std::size_t most_tensors = 1'000'000;
  static constexpr std::size_t most_parameters = std::size_t{1} << 46;

  std::string name;
  std::vector<Layer> layers;  ///< In forward order.
  int batch = 1;              ///< A usual one for an accelerator.
  int sequence = 0;           ///< Tokens in a sample; 0 where there are none.
  int heads = 0;              ///< Operator shards must divide these; 0 where they cannot be had.
  int experts = 0;
  /// Work that an accelerator does in a second of a forward pass, and where that figure is from.
  /// 0 where work says only how time divides among tensors.
  double work_rate = 0;
  std::string work_basis;
  bool bucket_per_tensor = false;
  std::vector<std::string> notes;  ///< What was left out or assumed.

  std::size_t parameters() const;
  std::size_t tensors() const;
  bool knows_activations() const { return layers.front().output > 0; }
};

struct ModelOptions {
  int sequence = 0;        ///< 0 for the architecture's usual one.
  bool text_only = false;  ///< Of a config with a `text_config`, only that.
};

}  // namespace gradex
