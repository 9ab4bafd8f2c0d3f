#pragma once

#include <span>
#include <string>

#include "analyze/import/imported_log.hpp"
#include "core/text_file.hpp"
#include "records/result.hpp"
#include "records/result_file.hpp"

namespace gradex::analyze {

TextFile read_log(const std::string& path);

/// Whether gradex wrote the file, as JSON Lines.
bool is_result_file(const TextFile& file);

/// Reads the output of OSU, Intel MPI Benchmarks, nccl-tests or perftest, or CSV with the records'
/// column names. Refuses a file without any row, and one whose ranks or collective nobody gives.
ImportedLog import_log(const TextFile& file, const ImportOptions& options);

/// The `result` record of a row.
records::Result to_result(const ImportedLog& log, const ImportedRow& row);
/// The `end` record of the logs. It is `failed` if one has a fault, and gives a doubt as its
/// reason.
records::EndRecord ending_of(std::span<const ImportedLog> logs);
/// The log as `gradex import` would write it.
records::ResultFile to_result_file(const ImportedLog& log);
/// A result file, or another tool's log as if it had been imported.
records::ResultFile read_results_or_log(const TextFile& file, const ImportOptions& options,
                                        const Warn& warn);

/// For people: a line for each table of the log, and one for each failed row.
std::string import_summary(const ImportedLog& log);

}  // namespace gradex::analyze
