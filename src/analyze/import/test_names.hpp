#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gradex::analyze {

/// gradex's name for a tool's name of a test, such as "broadcast" for "Bcast".
std::string usual_collective(std::string_view name);
/// gradex's name for a tool's name of a data type, such as "f32" for "MPI_FLOAT".
std::string usual_type(std::string_view name);

/// The collectives and point-to-point tests that CSV files and thresholds may name.
const std::vector<std::string>& imported_test_names();
/// The values of `algorithm` in the rows of the tools' logs.
const std::vector<std::string>& imported_library_names();

/// Whether the library works only on buffers in GPU memory, as NCCL does.
bool is_gpu_library(std::string_view library);

/// False for a point-to-point test.
bool is_collective(std::string_view name);
bool is_reduction(std::string_view name);
/// Whether the buffer consists of one block for each rank, as in an allgather.
bool has_block_per_rank(std::string_view name);

}  // namespace gradex::analyze
