#pragma once

#include "core/text_file.hpp"
#include "workload/model.hpp"

namespace gradex::workload {

/// A Hugging Face config.json. An unknown `model_type` is refused by name.
Model parse_hf_config(const TextFile& file, const ModelOptions& options);

/// A CSV of tensor names and sizes, in forward order.
Model parse_tensor_list(const TextFile& file);

}  // namespace gradex::workload
