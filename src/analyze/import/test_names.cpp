#include "analyze/import/test_names.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/text.hpp"

namespace gradex::analyze {
namespace {

using Spellings = std::map<std::string, std::string>;

std::string spelled_as(const std::string& name, const Spellings& usual) {
  const auto found = usual.find(name);
  return found == usual.end() ? name : found->second;
}

std::string without_separators(std::string_view name) {
  std::string letters = lower(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return letters;
}

}  // namespace

const std::vector<std::string>& imported_test_names() {
  static const std::vector<std::string> names = split(
      "allreduce reduce-scatter allgather broadcast alltoall reduce gather scatter barrier "
      "reduce-scatter-block allgatherv alltoallv alltoallw gatherv scatterv hypercube sendrecv "
      "pingpong pingping exchange bandwidth bibandwidth multi-latency multi-bandwidth "
      "multi-bibandwidth multi-threaded-latency multi-process-latency put-latency put-bandwidth "
      "put-bibandwidth get-latency get-bandwidth accumulate-latency get-accumulate-latency "
      "compare-and-swap-latency fetch-and-op-latency write-latency write-bandwidth "
      "write-bibandwidth read-latency read-bandwidth read-bibandwidth atomic-latency "
      "atomic-bandwidth atomic-bibandwidth",
      ' ');
  return names;
}

const std::vector<std::string>& imported_library_names() {
  static const std::vector<std::string> names =
      split("mpi mpi-nonblocking mpi-persistent nccl rccl openshmem upc upc++ verbs", ' ');
  return names;
}

std::string usual_collective(std::string_view name) {
  static const Spellings usual = [] {
    Spellings all{{"bcast", "broadcast"},
                  {"latency", "pingpong"},
                  {"uniband", "multi-bandwidth"},
                  {"biband", "multi-bibandwidth"}};
    for (const std::string& known : imported_test_names()) all[without_separators(known)] = known;
    return all;
  }();
  return spelled_as(without_separators(name), usual);
}

std::string usual_type(std::string_view name) {
  static const Spellings usual{{"float", "f32"},     {"double", "f64"},      {"half", "f16"},
                               {"bfloat16", "bf16"}, {"int", "i32"},         {"int32", "i32"},
                               {"char", "byte"},     {"signed_char", "byte"}};
  std::string bare = lower(name);
  if (bare.starts_with("mpi_")) bare.erase(0, 4);
  if (bare.ends_with('.')) bare.pop_back();
  return spelled_as(bare, usual);
}

bool is_gpu_library(std::string_view library) { return library == "nccl" || library == "rccl"; }

bool is_collective(std::string_view name) {
  return is_reduction(name) || has_block_per_rank(name) || name == "broadcast" || name == "barrier";
}

bool is_reduction(std::string_view name) {
  return name.starts_with("reduce") || name.starts_with("allreduce");
}

bool has_block_per_rank(std::string_view name) {
  constexpr std::array starts{"allgather", "alltoall", "gather", "scatter"};
  return std::any_of(starts.begin(), starts.end(),
                     [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace gradex::analyze
