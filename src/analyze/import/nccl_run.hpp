#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "analyze/import/log_builder.hpp"

namespace gradex::analyze {

/// Half of a row of nccl-tests: out of place, or in place.
struct NcclTiming {
  PrintedNumber time_us;
  PrintedNumber algbw;
  PrintedNumber busbw;
  PrintedNumber wrong;  ///< The count of wrong elements, or the largest error in old versions.
  double p99_us = 0;
};

struct NcclRow {
  int line = 0;
  double bytes = 0;
  std::string dtype;
  std::string operation;
  NcclTiming out_of_place;
  NcclTiming in_place;
  bool was_rejoined = false;  ///< Other output had to be removed from it.
};

struct NcclDevice {
  int group = 0;
  std::string host;
};

/// One run of a program of nccl-tests, as its text or JSON output gives it.
struct NcclRun {
  int line = 0;
  std::string tool = "nccl-tests";
  std::string library = "nccl";
  std::string stated_collective;
  std::string mentioned_collective;  ///< From a command line or other text before the run.
  JobSize launch;
  int gpus_per_process = 1;
  std::map<int, NcclDevice> devices;  ///< By rank.
  bool device_list_is_cut = false;
  bool has_cpu_times = false;
  bool has_error_column = false;
  std::deque<NcclRow> rows;
  std::optional<bool> footer_failed;
};

/// The collective of the one program such as all_reduce_perf that the text names; otherwise empty.
std::string nccl_program_in(std::string_view text);

/// Checks the run's figures against each other, and adds its rows to the log.
void add_nccl_run(const NcclRun& run, LogBuilder& log);

}  // namespace gradex::analyze
