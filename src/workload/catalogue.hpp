#pragma once

#include <string>
#include <vector>

#include "workload/architectures/proxies.hpp"
#include "workload/model.hpp"

namespace gradex::workload {

/// The built-in architectures, then the proxies.
std::vector<std::string> model_names();

/// Null unless `name` is a proxy's.
const Proxy* find_proxy(const std::string& name);

/// A built-in architecture, a Hugging Face config.json or its folder, or a CSV of tensors.
Model load_model(const std::string& name_or_path, const ModelOptions& options = {});

}  // namespace gradex::workload
