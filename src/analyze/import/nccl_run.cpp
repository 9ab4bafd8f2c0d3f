// nccl-tests prints most facts twice, and this file checks each against the other.
//
// - algbw is the size over the time. It supplies the time where that column is the CPU's (-C), or
//   has only two digits (from 10 s up).
// - busbw over algbw is the bus factor, which for most collectives depends on the number of ranks.
//   It corrects a device list that is cut short.
// - The footer says whether any result was wrong.
#include "analyze/import/nccl_run.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analyze/import/test_names.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "records/result.hpp"

namespace gradex::analyze {
namespace {

/// The values that busbw over algbw can have, given their rounding.
struct FactorRange {
  double low = 0;
  double high = HUGE_VAL;

  bool allows(double factor) const { return factor >= low - 1e-6 && factor <= high + 1e-6; }
};

bool algbw_matches(const NcclTiming& timing, double bytes) {
  return is_product(timing.time_us, timing.algbw, bytes / 1e3);
}

/// The hypercube test, and old versions of allgather and reduce-scatter, print busbw as algbw too.
bool algbw_is_busbw(const NcclTiming& timing, double bytes, std::string_view collective) {
  const bool may_be =
      collective == "hypercube" || collective == "allgather" || collective == "reduce-scatter";
  const double size = bytes / 1e3;
  return may_be && timing.algbw.value == timing.busbw.value &&
         timing.time_us.high() * timing.algbw.high() >= size / 2 &&
         timing.time_us.low() * timing.algbw.low() <= size;
}

FactorRange factor_of(const NcclRun& run, const NcclRow& row, std::string_view collective) {
  const NcclTiming& timing = row.out_of_place;
  if (timing.algbw.low() <= 0 || row.bytes == 0) return {};
  if (!algbw_is_busbw(timing, row.bytes, collective))
    return {timing.busbw.low() / timing.algbw.high(), timing.busbw.high() / timing.algbw.low()};
  if (run.has_cpu_times) return {};
  return {timing.busbw.low() * timing.time_us.low() * 1e3 / row.bytes,
          timing.busbw.high() * timing.time_us.high() * 1e3 / row.bytes};
}

/// Starts from the most precise row, so that a damaged row cannot make the range empty.
FactorRange common_factor(const NcclRun& run, std::string_view collective) {
  FactorRange common;
  for (const NcclRow& row : run.rows) {
    const FactorRange own = factor_of(run, row, collective);
    if (own.high - own.low < common.high - common.low) common = own;
  }
  for (const NcclRow& row : run.rows) {
    const FactorRange own = factor_of(run, row, collective);
    if (own.low <= common.high && own.high >= common.low)
      common = {std::max(own.low, common.low), std::min(own.high, common.high)};
  }
  return common;
}

std::string settle_collective(const NcclRun& run, LogBuilder& log) {
  const std::string given = usual_collective(log.options().collective.value_or(""));
  if (!run.stated_collective.empty()) return run.stated_collective;
  // Only an allreduce has a bus factor above 1.
  std::string inferred = common_factor(run, "").low > 1.2 ? "allreduce" : run.mentioned_collective;
  if (inferred.empty()) inferred = nccl_program_in(lower(log.file().name()));
  if (!given.empty() && !inferred.empty() && given != inferred)
    log.warn(run.line, "the log suggests {}, but --collective {} is used", inferred, given);
  if (given.empty() && inferred.empty())
    fail("{}: this version of nccl-tests does not say what it ran; give --collective NAME",
         log.file().place(run.rows.front().line));
  return given.empty() ? inferred : given;
}

/// The least and the most ranks that have a factor in the range. The first is larger if none has.
std::pair<int, int> ranks_with(const FactorRange& factor, std::string_view collective) {
  constexpr int most = 1 << 24;
  const auto first_above = [&](double bound) {
    int low = 1;
    for (int high = most + 1; low < high;) {
      const int middle = low + (high - low) / 2;
      if (records::bus_factor(collective, middle) > bound) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  };
  return {first_above(factor.low - 1e-6), first_above(factor.high + 1e-6) - 1};
}

/// With NCCL_TESTS_SPLIT, each group runs the collective by itself. The first group is described.
void describe_listed_job(const NcclRun& run, ImportedTest& test) {
  if (run.devices.empty()) return;
  std::set<int> groups;
  std::set<std::string_view> hosts;
  for (const auto& [rank, device] : run.devices) {
    groups.insert(device.group);
    if (device.group != run.devices.begin()->second.group) continue;
    ++test.ranks;
    hosts.insert(device.host);
  }
  test.concurrent_groups = static_cast<int>(groups.size());
  const int highest = run.devices.rbegin()->first;
  if (highest < std::ssize(run.devices)) {
    test.nodes = static_cast<int>(hosts.size());
  } else if (groups.size() == 1) {
    test.ranks = highest + 1;
  }
}

/// Sets the ranks as stated if the device list agrees with the bus factor, and as inferred if not.
void settle_job(const NcclRun& run, TableSetup& setup, LogBuilder& log) {
  ImportedTest& test = setup.test;
  describe_listed_job(run, test);
  const int listed = test.ranks;
  const long long launched = 1LL * run.launch.ranks * run.gpus_per_process;
  setup.inferred = {launched <= 1 << 24 ? static_cast<int>(launched) : 0, run.launch.nodes};
  const auto [least, most] = ranks_with(common_factor(run, test.collective), test.collective);
  const auto fits = [&, low = least, high = most](int ranks) {
    return ranks >= low && ranks <= high;
  };
  if (fits(listed) && (least == most || !run.device_list_is_cut)) return;
  // A factor that suits no job, or a smaller one, more likely means that the collective is wrong.
  if (least > most || (most < listed && run.stated_collective.empty())) return;
  test.ranks = test.nodes = 0;
  if (least == most) {
    setup.inferred.ranks = least;
  } else if (!fits(setup.inferred.ranks)) {
    setup.inferred.ranks = fits(listed) ? listed : 0;
  }
  if (listed == 0 || log.options().ranks) return;
  if (setup.inferred.ranks == 0)
    fail("{}: the device list has {}, but busbw over algbw implies at least {}; give --ranks N",
         log.file().place(run.line), counted(listed, "rank"), least);
  if (setup.inferred.ranks == listed)
    return log.warn(run.line, "the device list is cut, so {} ranks may be too few; give --ranks N",
                    listed);
  log.warn(run.line, "the device list has {}, but the rest of the log implies {}, which is used",
           counted(listed, "rank"), setup.inferred.ranks);
}

/// Old versions print the largest error, and allow this much for each rank but one.
double tolerance_of(std::string_view dtype) {
  if (dtype == "f16" || dtype == "bf16") return 1e-2;
  if (dtype == "f32") return 1e-5;
  return dtype == "f64" ? 1e-12 : 0;
}

bool is_wrong(const NcclRun& run, const NcclRow& row, int ranks) {
  const auto exceeds = [&](const PrintedNumber& wrong) {
    // A count is whole, so a fraction is an error even where the heading is missing.
    if (wrong.value == 0 || (!run.has_error_column && wrong.value >= 1)) return wrong.value > 0;
    // The error has one digit. The footer decides where that digit could be on either side.
    const double error = run.footer_failed.value_or(false) ? wrong.high() : wrong.low();
    return error > tolerance_of(row.dtype) * std::max(ranks - 1, 1);
  };
  return exceeds(row.out_of_place.wrong) || exceeds(row.in_place.wrong);
}

/// Zero if the columns disagree, or give no time to within 5%.
double time_of(const NcclRun& run, const NcclTiming& timing, double bytes,
               std::string_view collective) {
  const bool is_busbw = algbw_is_busbw(timing, bytes, collective);
  const double by_algbw = bytes / timing.algbw.value / 1e3;
  const double uncertainty = timing.algbw.rounding / timing.algbw.value;
  if (run.has_cpu_times) return uncertainty <= 0.05 && collective != "hypercube" ? by_algbw : 0;
  if (!algbw_matches(timing, bytes)) return is_busbw ? timing.time_us.value : 0;
  const bool has_exponent = timing.time_us.rounding > 1;
  return has_exponent && uncertainty * timing.time_us.value < timing.time_us.rounding
             ? by_algbw
             : timing.time_us.value;
}

void add_nccl_row(const NcclRun& run, const NcclRow& row, std::string_view collective, int ranks,
                  LogBuilder& log) {
  // An all-to-all in place is not defined, and nccl-tests does not check it.
  const NcclTiming& timing = collective.starts_with("alltoall") ? row.out_of_place : row.in_place;
  const ImportedRow imported{
      .line = row.line,
      .bytes = row.bytes,
      .time_us = time_of(run, timing, row.bytes, collective),
      .out_of_place_us = static_cast<float>(time_of(run, row.out_of_place, row.bytes, collective)),
      .p99_us = static_cast<float>(timing.p99_us),
      .validation = is_wrong(run, row, ranks) ? Validation::row_failed : Validation::no_error};
  // Remains of other output can look like wrong results, so the footer has to confirm them.
  const bool lacks_time =
      !run.has_cpu_times && (imported.time_us == 0 || imported.out_of_place_us == 0);
  if (row.was_rejoined && (imported.failed() ? run.footer_failed != true : lacks_time))
    return log.warn_of_cut_row(row.line);
  if (!imported.failed() && std::isinf(timing.time_us.value)) return log.warn_of_cut_row(row.line);
  if (imported.failed() && run.footer_failed == false)
    log.warn(row.line, "the row reports wrong results although the footer says OK");
  if (imported.failed() || imported.time_us > 0) return log.add(imported);
  if (run.has_cpu_times) {
    log.warn(row.line,
             "the time is the CPU's (-C), and algbw has too few digits to give the "
             "collective's, so the row is left out");
  } else {
    log.warn(row.line, "the size over the time is not the algbw beside it, so the row is left out");
  }
}

}  // namespace

std::string nccl_program_in(std::string_view text) {
  // Longer names come first, since "gather" is also the end of "all_gather".
  constexpr std::array<std::string_view, 11> programs{
      "all_reduce", "all_gather", "reduce_scatter", "broadcast", "alltoallv", "alltoall",
      "sendrecv",   "hypercube",  "reduce",         "gather",    "scatter"};
  std::string_view found;
  for (auto end = text.find("_perf"); end != npos; end = text.find("_perf", end + 1)) {
    const auto* program =
        std::find_if(programs.begin(), programs.end(),
                     [&](std::string_view name) { return text.substr(0, end).ends_with(name); });
    if (program == programs.end()) continue;
    if (!found.empty() && found != *program) return "";
    found = *program;
  }
  return usual_collective(found);
}

void add_nccl_run(const NcclRun& run, LogBuilder& log) {
  if (run.rows.empty()) return log.warn_of_empty_test(run.line, !run.footer_failed);
  TableSetup setup{.test = {.tool = run.tool,
                            .collective = settle_collective(run, log),
                            .algorithm = run.library,
                            .buffer_location = "device",
                            .statistic = run.has_cpu_times ? "size over algbw"
                                                           : "mean over ranks and iterations"}};
  settle_job(run, setup, log);
  ImportedTest& test = setup.test;
  const int ranks =
      test.ranks > 0 ? test.ranks : log.options().ranks.value_or(setup.inferred.ranks);
  const double factor = records::bus_factor(test.collective, std::max(ranks, 1));
  const std::size_t first_row = log.row_count();
  bool factor_differs = false;
  for (const NcclRow& row : run.rows) {
    if (&row == &run.rows.front() || row.dtype != test.dtype || row.operation != test.operation) {
      test.dtype = row.dtype;
      test.operation = row.operation;
      log.begin_table(setup);
    }
    add_nccl_row(run, row, test.collective, ranks, log);
    const FactorRange printed = factor_of(run, row, test.collective);
    if (ranks > 0 && !FactorRange{0.999 * printed.low, 1.001 * printed.high}.allows(factor) &&
        !std::exchange(factor_differs, true))
      log.warn(row.line,
               "busbw over algbw is not that of {} on {}, so gradex's busbw differs from the log's",
               test.collective, counted(ranks, "rank"));
  }
  if (!run.footer_failed) {
    log.warn_of_missing_footer(run.rows.back().line);
  } else if (*run.footer_failed) {
    log.fail_rows_from(first_row);
  }
  log.end_test(run.line);
}

}  // namespace gradex::analyze
