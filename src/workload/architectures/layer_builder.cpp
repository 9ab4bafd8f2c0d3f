#include "workload/architectures/layer_builder.hpp"

#include "core/errors.hpp"

namespace gradex::workload {

LayerBuilder::LayerBuilder(std::string name, double flops, int batch)
    : model_{.name = std::move(name),
             .batch = batch,
             .work_rate = flops / 2,
             .work_basis = fmt::format("estimated at {:g} TFLOP/s", flops / 1e12)} {}

Layer& LayerBuilder::begin(std::string prefix, double at_positions) {
  prefix_ = std::move(prefix);
  positions = at_positions;
  return model_.layers.emplace_back();
}

Tensor& LayerBuilder::tensor(const std::string& name, std::initializer_list<std::size_t> shape) {
  double elements = 1;
  for (const std::size_t side : shape) elements *= static_cast<double>(side);
  parameters_ += elements;
  if (++tensors_ > Model::max_tensors || parameters_ > Model::max_parameters) {
    fail("the model is past the limit of {} tensors or 2^46 parameters; check its sizes",
         Model::max_tensors);
  }
  return layer().tensors.emplace_back(Tensor{
      .name = prefix_ + name, .elements = static_cast<std::size_t>(elements), .expert = expert});
}

void LayerBuilder::embedding(const std::string& name, std::size_t rows, std::size_t width) {
  tensor(name + ".weight", {rows, width}).split = true;
}

void LayerBuilder::linear(const std::string& name, std::size_t inputs, std::size_t outputs,
                          Bias bias) {
  Tensor& weight = tensor(name + ".weight", {inputs, outputs});
  weight.work = positions * static_cast<double>(weight.elements);
  weight.split = true;
  if (bias == Bias::with) tensor(name + ".bias", {outputs});
}

void LayerBuilder::norm(const std::string& name, std::size_t width, Bias bias) {
  tensor(name + ".weight", {width});
  if (bias == Bias::with) tensor(name + ".bias", {width});
}

}  // namespace gradex::workload
