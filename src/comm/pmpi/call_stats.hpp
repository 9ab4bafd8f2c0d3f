#pragma once

#include <atomic>
#include <cstdio>
#include <exception>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "comm/runtime/world.hpp"
#include "workload/call_log.hpp"

namespace gradex::comm {

/// What the preloaded library tells its user, as GRADEX_PMPI_REPORT and GRADEX_PMPI_LOG ask. Only
/// the world's first rank speaks.
class CallStats {
 public:
  explicit CallStats(bool is_first_rank);

  void count(bool through_kernels) {
    if (reports_) ++(through_kernels ? ours_ : theirs_);
  }
  void log(workload::LoggedCall call);
  void conclude();

  void warn_of_gpu();
  void warn_if_untuned(const World& world) const;
  void warn(std::string_view message) const;
  void complain(const std::exception& error) const;

 private:
  bool speaks_ = false;
  bool reports_ = false;
  std::atomic<long long> ours_ = 0;
  std::atomic<long long> theirs_ = 0;
  std::once_flag warned_;
  std::mutex mutex_;
  std::string log_path_;  ///< Empty if nothing is logged.
  std::vector<workload::LoggedCall> calls_;
};

/// Prints a line to standard error, on any rank.
void say(const std::string& message);

/// Whether the variable is set to anything but nothing or 0.
bool is_switched_on(const char* variable);

}  // namespace gradex::comm
