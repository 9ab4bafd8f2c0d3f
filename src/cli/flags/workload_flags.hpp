#pragma once

#include "cli/command.hpp"
#include "measure/step/steps.hpp"

namespace gradex::cli {

/// A time of at most an hour.
Seconds parse_compute(std::string_view text);
Flag model_flag(std::string help, std::string fallback);
Flag compute_on_flag();
Flag gradient_type_flag();
DataType gradient_type(const Arguments& arguments);

/// The flags that shape a model and its batch.
std::vector<Flag> model_flags();
/// Reads only the flags of model_flags().
workload::WorkloadRequest workload_request(const Arguments& arguments, std::string model);

Flag layout_flag(std::string purpose);
Flag microbatches_flag();
std::size_t parse_bucket(std::string_view text);
/// The sizes in ascending order. Empty without --bucket.
std::vector<std::size_t> bucket_sizes(const Arguments& arguments);
/// The model with its --compute, --layout and --microbatches.
workload::WorkloadRequest step_request(const Arguments& arguments);
/// The model and step flags of the commands that predict a step.
std::vector<Flag> predicted_step_flags(std::string model_help);

/// The flags that `step` and `train` share: those of the model, its compute and its stragglers.
std::vector<Flag> training_flags(std::string model_help, std::string model_fallback);
measure::TrainingSetup training_setup(const Arguments& arguments);

}  // namespace gradex::cli
