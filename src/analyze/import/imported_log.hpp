#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace gradex::analyze {

/// What the user says about a log. It overrides what gradex infers, but not what the tool printed.
struct ImportOptions {
  std::optional<int> ranks;
  std::optional<int> nodes;
  std::optional<std::string> collective;
  /// Used, with a warning, where neither the log nor the user gives the number of ranks.
  std::optional<int> assumed_ranks;
};

/// What the rows of one table have in common.
struct ImportedTest {
  std::string tool;
  std::string collective;
  std::string algorithm = "mpi";  ///< The library that was timed.
  int ranks = 0;                  ///< Zero where it is not known, as are the nodes.
  int nodes = 0;
  int concurrent_groups = 1;  ///< How many groups of `ranks` ran the test at the same time.
  std::string dtype = "byte";
  std::string operation;        ///< Empty unless the collective is a reduction.
  std::string buffer_location;  ///< Empty where the log does not say.
  std::string statistic;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the generated comparison with 0.
  auto operator<=>(const ImportedTest&) const = default;
};

enum class Validation : std::uint8_t {
  no_error,
  row_failed,
  test_failed  ///< The tool reported wrong results without saying in which row.
};

/// One size of one test. A log may hold millions, so the rarer times are floats, and zero if
/// absent.
struct ImportedRow {
  int line = 0;
  int test = 0;  ///< An index into the log's tests.
  double bytes = 0;
  double time_us = 0;
  float fastest_rank_us = 0;
  float slowest_rank_us = 0;
  float mean_rank_us = 0;
  float out_of_place_us = 0;
  float p99_us = 0;
  Validation validation = Validation::no_error;
  bool starts_table = false;
  bool ends_unfinished_test = false;
  const char* skip_reason = nullptr;  ///< Set if the tool gave up on this size.

  bool failed() const { return validation != Validation::no_error; }
  bool has_time() const { return !failed() && skip_reason == nullptr; }
  double algbw_gbs() const { return bytes / time_us / 1e3; }
};

struct ImportedLog {
  std::string source;
  std::vector<ImportedTest> tests;  ///< Tables that repeat a test share its entry.
  std::deque<ImportedRow> rows;
  std::vector<std::string> warnings;
  std::string fault;  ///< The first error or damaged row, with its place; empty if there is none.
  std::string doubt;  ///< Why a log without a fault may still be incomplete.

  const ImportedTest& test_of(const ImportedRow& row) const { return tests[row.test]; }
};

}  // namespace gradex::analyze
