#pragma once

#include <array>

#include "workload/model.hpp"

namespace gradex::workload {

/// These match torchvision's models for 224 x 224 images and 1,000 classes.
Model resnet(const std::string& name, std::array<int, 4> bottlenecks);
Model vgg16();

}  // namespace gradex::workload
