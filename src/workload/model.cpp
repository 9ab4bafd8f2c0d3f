#include "workload/model.hpp"

namespace gradex::workload {

double Layer::work() const {
  double total = other_work;
  for (const Tensor& tensor : tensors) total += tensor.work;
  return total;
}

std::size_t Model::parameters() const {
  std::size_t total = 0;
  for (const Layer& layer : layers) {
    for (const Tensor& tensor : layer.tensors) total += tensor.elements;
  }
  return total;
}

std::size_t Model::tensors() const {
  std::size_t total = 0;
  for (const Layer& layer : layers) total += layer.tensors.size();
  return total;
}

}  // namespace gradex::workload
