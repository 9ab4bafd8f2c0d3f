#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/csv.hpp"
#include "results/statistics.hpp"
#include "schedule/problem.hpp"

namespace gradex {

enum class Status { ok, skipped, failed };
inline constexpr EnumNames<Status, 3> status_names{"status", {"ok", "skipped", "failed"}};

enum class Standing { unranked, winner, tie, behind };
inline constexpr EnumNames<Standing, 4> standing_names{"standing",
                                                       {"unranked", "winner", "tie", "behind"}};

/// One algorithm at one size.
struct Result {
  std::string kind = "measured";
  Collective collective = Collective::allreduce;
  std::string algorithm;
  int ranks = 0;
  std::size_t bytes = 0;
  std::string dtype;
  Status status = Status::ok;
  std::string reason;

  std::string chosen;  ///< What `auto` ran.
  std::string note;
  int dedicated_servers = 0;
  bool verified = false;
  Summary time_us;
  double skew_us = 0;
  std::optional<double> group_bytes;  ///< The most that any group sent to other groups.
  std::optional<double> link_bytes;   ///< Over the fabric's busiest link.
  Record details = Record::object();  ///< Further keys of the record.

  Standing standing = Standing::unranked;
  std::optional<double> speedup;  ///< Over `mpi`.

  int workers() const { return ranks - dedicated_servers; }
  /// As nccl-tests defines them, over the workers.
  double algbw_gbs() const;
  double busbw_gbs() const;
};

/// What nccl-tests multiplies algbw by for busbw.
double bus_factor(std::string_view collective, int ranks);

/// Sorts the results of one size, fastest first, and fills in their standing and speed-up.
///
/// Results whose intervals overlap the fastest one's tie with it. One that sums fewer workers than
/// the others solves a smaller problem and is not ranked; beside a wrong result, or one with
/// too few samples for an interval, none is.
void rank_results(std::vector<Result>& results, std::string_view baseline);

Record to_record(const Result& result);
/// The reverse, with the whole record as its `details`.
Result result_from(const Record& record);
CsvLayout result_columns();

}  // namespace gradex
