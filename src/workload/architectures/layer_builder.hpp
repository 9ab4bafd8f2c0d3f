#pragma once

#include <initializer_list>
#include <string>

#include "workload/model.hpp"

namespace gradex::workload {

enum class Bias { without, with };

/// Appends modules to a model in PyTorch's order and with its names. Work is multiply-adds.
class LayerBuilder {
 public:
  /// `flops` is what an accelerator sustains on this kind of model.
  LayerBuilder(std::string name, double flops, int batch);

  /// Begins a layer whose modules each run at `positions` tokens or pixels of a sample.
  Layer& begin(std::string prefix, double positions);
  Layer& layer() { return model_.layers.back(); }
  Model& model() { return model_; }

  /// Adds a tensor. Throws if the model would exceed the limits on size.
  Tensor& tensor(const std::string& name, std::initializer_list<std::size_t> shape);
  void embedding(const std::string& name, std::size_t rows, std::size_t width);
  void linear(const std::string& name, std::size_t inputs, std::size_t outputs, Bias bias);
  void norm(const std::string& name, std::size_t width, Bias bias);

  double positions = 1;
  int expert = -1;

 private:
  Model model_;
  std::string prefix_;
  std::size_t tensors_ = 0;
  double parameters_ = 0;
};

}  // namespace gradex::workload
