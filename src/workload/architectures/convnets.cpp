#include "workload/architectures/convnets.hpp"

#include <fmt/format.h>

#include "workload/architectures/layer_builder.hpp"

namespace gradex::workload {
namespace {

constexpr double convnet_flops = 20e12;
constexpr int convnet_batch = 32;
constexpr std::size_t classes = 1000;

/// `side` is the output's side. The backward pass keeps the output before and after a batch norm.
void convolve(LayerBuilder& net, const std::string& name, const std::string& norm,
              std::size_t inputs, std::size_t outputs, std::size_t kernel, std::size_t side) {
  net.positions = static_cast<double>(side * side);
  net.linear(name, inputs * kernel * kernel, outputs, norm.empty() ? Bias::with : Bias::without);
  if (!norm.empty()) net.norm(norm, outputs, Bias::with);
  net.layer().output = outputs * side * side;
  net.layer().kept_whole += static_cast<double>((norm.empty() ? 1 : 2) * net.layer().output);
}

void classify(LayerBuilder& net, const std::string& name, std::size_t inputs, std::size_t outputs) {
  Layer& layer = net.begin("", 1);
  net.linear(name, inputs, outputs, Bias::with);
  layer.output = outputs;
  layer.kept_whole = static_cast<double>(inputs + outputs);
}

}  // namespace

Model resnet(const std::string& name, std::array<int, 4> bottlenecks) {
  LayerBuilder net{name, convnet_flops, convnet_batch};
  net.begin("", 1);
  convolve(net, "conv1", "bn1", 3, 64, 7, 112);
  std::size_t channels = 64;
  std::size_t side = 56;
  net.layer().output = channels * side * side;
  for (std::size_t stage = 0; stage < bottlenecks.size(); ++stage) {
    const std::size_t width = std::size_t{64} << stage;
    for (int block = 0; block < bottlenecks[stage]; ++block, channels = 4 * width) {
      net.begin(fmt::format("layer{}.{}.", stage + 1, block), 1);
      convolve(net, "conv1", "bn1", channels, width, 1, side);
      if (block == 0 && stage > 0) side /= 2;
      convolve(net, "conv2", "bn2", width, width, 3, side);
      convolve(net, "conv3", "bn3", width, 4 * width, 1, side);
      if (block == 0) convolve(net, "downsample.0", "downsample.1", channels, 4 * width, 1, side);
    }
  }
  classify(net, "fc", channels, classes);
  return std::move(net.model());
}

Model vgg16() {
  constexpr std::array<std::pair<int, std::size_t>, 5> stages{
      {{2, 64}, {2, 128}, {3, 256}, {3, 512}, {3, 512}}};
  LayerBuilder net{"vgg16", convnet_flops, convnet_batch};
  std::size_t channels = 3;
  std::size_t side = 224;
  int module = 0;  // Activation and pooling modules are numbered too.
  for (const auto& [convolutions, width] : stages) {
    for (int i = 0; i < convolutions; ++i, module += 2, channels = width) {
      net.begin("", 1);
      convolve(net, fmt::format("features.{}", module), "", channels, width, 3, side);
    }
    ++module;
    side /= 2;
    net.layer().output = channels * side * side;
  }
  classify(net, "classifier.0", channels * side * side, 4096);
  classify(net, "classifier.3", 4096, 4096);
  classify(net, "classifier.6", 4096, classes);
  return std::move(net.model());
}

}  // namespace gradex::workload
