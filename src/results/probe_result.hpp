#pragma once

#include <string_view>

#include "core/names.hpp"
#include "results/csv.hpp"
#include "results/record.hpp"

namespace gradex {

enum class ProbePart { curves, pairs, bisection, interference };
inline constexpr EnumNames<ProbePart, 4> probe_part_names{
    "test", {"curves", "pairs", "bisection", "interference"}};

/// A `probe` record of messages of `bytes`. `time_us` is that of moving `moved_bytes`; with none,
/// the record has no bandwidth.
Record probe_record(std::string_view kind, std::string_view test, std::size_t bytes,
                    const Summary& time_us, double moved_bytes);
Record skipped_probe(std::string_view kind, std::string_view test, std::string_view reason);

/// The name of the part that a record belongs to; empty for none.
std::string probe_part_of(const Record& record);
CsvLayout probe_columns();

}  // namespace gradex
