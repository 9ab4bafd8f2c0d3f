#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "analyze/import/nccl_run.hpp"

namespace gradex::analyze {

/// The places of the columns within each half of a row.
struct NcclColumns {
  bool has_root = false;
  bool has_timestamp = false;
  std::size_t width = 4;
  std::size_t algbw = 1;
  std::size_t busbw = 2;
  std::size_t wrong = 3;
  std::size_t p99 = std::string_view::npos;
};

/// Reads the table of one run of nccl-tests, and rejoins the rows that other output has split.
class NcclRows {
 public:
  NcclRows(NcclRun& run, LogBuilder& log) : run_{run}, log_{log} {}

  void read_heading(const LogLine& line);
  /// Returns whether the line held a row, or a part of one.
  bool read(const LogLine& line);
  /// Adds the row whose parts are being collected, or reports it as damaged.
  void finish_row();

  std::set<std::string, std::less<>> hosts;  ///< Those of the device list.

 private:
  using Words = std::span<const std::string_view>;

  /// Reads the words into `row_` and `cells_`, and returns how many belong to the row.
  std::size_t read_cells(Words words);
  bool add_cell(std::string_view word);
  /// Returns false if `cells_` has too few cells, or too many for an `exact` reading.
  bool fill_halves(bool exact);
  bool add_rejoined(Words words, int line);
  bool add_cut_row_that_failed(Words words);
  std::string_view text_before_noise(const LogLine& line) const;
  void add_part(const LogLine& line, std::string_view part);
  bool read_after_noise(const LogLine& line);

  NcclRun& run_;
  LogBuilder& log_;
  std::optional<NcclColumns> columns_;
  NcclRow row_;
  std::vector<PrintedNumber> cells_;
  bool row_has_root_ = false;
  /// The ways to join the parts of a split row, the most likely first.
  std::vector<std::string> joins_;
  int first_part_line_ = 0;
  bool first_part_has_noise_ = false;
  bool first_part_is_doubtful_ =
      false;  ///< It may be a stray number, or the start of a host's name.
};

}  // namespace gradex::analyze
