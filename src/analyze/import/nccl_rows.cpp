// A row of nccl-tests and rccl-tests is
//
//   size count type [redop] [root] OUT-OF-PLACE IN-PLACE [timestamp]
//
// and each of the two halves has the columns
//
//   time|cputime algbw busbw #wrong|error [i_min i_max i_p99 i_cv%]
//
// Debug output can land anywhere inside a row, even within a number, and the rest of the row then
// follows on a later line. Launchers' labels hide whether a space stood at the break, so the parts
// are joined both with and without one. The first join that has exactly a row's cells is used.
#include "analyze/import/nccl_rows.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <utility>

#include "analyze/import/test_names.hpp"
#include "core/text.hpp"

namespace gradex::analyze {
namespace {

constexpr std::size_t most_joins = 100;
constexpr std::size_t longest_row_part = 400;
constexpr std::array<std::string_view, 21> nccl_named_cells{
    "sum",    "prod", "max",   "min",    "avg",      "mulsum", "none",
    "n/a",    "-1",   "int8",  "uint8",  "int32",    "uint32", "int64",
    "uint64", "half", "float", "double", "bfloat16", "f8e4m3", "f8e5m2"};

bool is_named_cell(std::string_view word) { return std::ranges::count(nccl_named_cells, word) > 0; }

bool starts_nccl_row(std::span<const std::string_view> words) {
  if (words.size() < 3 || std::isalpha(static_cast<unsigned char>(words[2][0])) == 0) return false;
  const auto size = figure_in(words[0]);
  return size && size->rounding == 0.5 && figure_in(words[1]);
}

/// False for a row whose size has lost its first digits.
bool size_fits_count(const LogLine& line) {
  const double size = line.figure(0).value_or(PrintedNumber{}).value;
  const double count = line.figure(1).value_or(PrintedNumber{}).value;
  return size >= count && (count == 0 || std::fmod(size, count) == 0);
}

/// The number that a word starts with, where a host of unknown name follows it.
std::string_view number_before_host(std::string_view word) {
  if (word.size() > 5 && word[1] == 'e' && (word[2] == '-' || word[2] == '+'))
    return word.substr(0, 5);
  if (word.starts_with('0') && !word.starts_with("0.")) return word.substr(0, 1);
  return word.substr(0, word.find_first_not_of("0123456789."));
}

/// Whether the words from `first` on are a time and two bandwidths.
bool is_nccl_timing(const LogLine& line, std::size_t first) {
  const auto has_two_decimals = [&](std::size_t word) {
    return line.figure(word).value_or(PrintedNumber{}).rounding == 0.005;
  };
  return has_two_decimals(first + 1) && has_two_decimals(first + 2) && line.figure(first);
}

}  // namespace

void NcclRows::read_heading(const LogLine& line) {
  finish_row();
  columns_.reset();
  const auto is_time = [](std::string_view word) { return word == "time" || word == "cputime"; };
  const auto first = std::ranges::find_if(line.words, is_time);
  if (first == line.words.end()) return;
  const auto second = std::find_if(first + 1, line.words.end(), is_time);
  const auto place = [&](std::string_view name) {
    const auto found = std::find(first, second, name);
    return found == second ? npos : static_cast<std::size_t>(found - first);
  };
  const NcclColumns columns{.has_root = line.has(" root "),
                            .has_timestamp = line.has(" timestamp"),
                            .width = static_cast<std::size_t>(second - first),
                            .algbw = place("algbw"),
                            .busbw = place("busbw"),
                            .wrong = std::min(place("#wrong"), place("error")),
                            .p99 = place("i_p99")};
  if (second != line.words.end() && columns.algbw != npos && columns.busbw != npos)
    columns_ = columns;
}

bool NcclRows::read(const LogLine& line) {
  if (line.text.starts_with('#')) return false;
  const bool has_only_size = !joins_.empty() && joins_.front().find(' ') == npos;
  const bool starts_row = starts_nccl_row(line.words) && (!has_only_size || size_fits_count(line));
  if (starts_row) {
    finish_row();
    const bool is_clean = read_cells(line.words) == line.words.size() || !line.has(" nccl ");
    if (is_clean && fill_halves(false)) {
      row_.line = line.number;
      run_.rows.push_back(std::move(row_));
      return true;
    }
  }
  if (!starts_row && (joins_.empty() || line.has("nccl ")) && read_after_noise(line)) return true;
  const bool may_start =
      starts_row || (line.starts_with_digit() && line.has(" nccl ")) ||
      (line.words.size() <= 2 && line.figure(0) && line.figure(line.words.size() - 1));
  if (joins_.empty() && !may_start) return false;
  const std::string_view part = text_before_noise(line);
  if (!part.empty()) add_part(line, part);
  return !part.empty();
}

std::size_t NcclRows::read_cells(Words words) {
  cells_.clear();
  row_has_root_ = false;
  if (!starts_nccl_row(words)) return 0;
  row_ = {.bytes = figure_in(words[0]).value_or(PrintedNumber{}).value};
  std::size_t used = 2;
  while (used < words.size() && add_cell(words[used])) ++used;
  return used;
}

bool NcclRows::add_cell(std::string_view word) {
  if (const auto figure = figure_in(word)) {
    cells_.push_back(*figure);
  } else if (word == "-1" && cells_.empty()) {
    cells_.emplace_back();
    row_has_root_ = true;
  } else if (word == "n/a") {
    cells_.emplace_back();
  } else if (word == "inf" || word.ends_with("nan")) {
    cells_.push_back({HUGE_VAL, 0});
  } else if (row_.dtype.empty()) {
    row_.dtype = usual_type(word);
  } else if (cells_.empty() && row_.operation.empty()) {
    row_.operation = word;
  } else {
    return false;
  }
  return true;
}

bool NcclRows::fill_halves(bool exact) {
  // Without a heading, the number of cells tells the layouts apart.
  const NcclColumns columns = columns_.value_or(
      NcclColumns{.has_root = cells_.size() % 2 == 1, .width = cells_.size() >= 16 ? 8U : 4U});
  const std::size_t first = columns.has_root || row_has_root_ ? 1 : 0;
  const std::size_t count = first + 2 * columns.width;
  if (cells_.size() < count || (exact && cells_.size() > count)) return false;
  const auto half = [&](std::size_t start) {
    const auto cell = [&](std::size_t place) {
      return place == npos ? PrintedNumber{} : cells_[start + place];
    };
    return NcclTiming{cell(0), cell(columns.algbw), cell(columns.busbw), cell(columns.wrong),
                      cell(columns.p99).value};
  };
  row_.out_of_place = half(first);
  row_.in_place = half(first + columns.width);
  return true;
}

bool NcclRows::add_rejoined(Words words, int line) {
  const bool may_have_more = columns_ && columns_->has_timestamp;
  if ((read_cells(words) < words.size() && !may_have_more) || !fill_halves(!may_have_more) ||
      !is_named_cell(words[2]) || !(row_.operation.empty() || is_named_cell(row_.operation)))
    return false;
  // A time has at most two decimals, so a third is a digit of the other output.
  if (std::min(row_.out_of_place.time_us.rounding, row_.in_place.time_us.rounding) < 0.005)
    return false;
  row_.line = line;
  row_.was_rejoined = true;
  run_.rows.push_back(std::move(row_));
  return true;
}

/// A row that reported wrong results before it was cut is kept, since it needs no time.
bool NcclRows::add_cut_row_that_failed(Words words) {
  if (!columns_ || columns_->wrong == npos || run_.has_error_column) return false;
  read_cells(words);
  const std::size_t first = columns_->has_root || row_has_root_ ? 1 : 0;
  if (first + std::max(columns_->wrong, columns_->algbw) >= cells_.size()) return false;
  const PrintedNumber wrong = cells_[first + columns_->wrong];
  if (wrong.value < 1 || wrong.rounding < 0.5 ||
      !is_product(cells_[first], cells_[first + columns_->algbw], row_.bytes / 1e3))
    return false;
  row_.line = first_part_line_;
  row_.was_rejoined = first_part_has_noise_;
  row_.out_of_place.wrong = wrong;
  run_.rows.push_back(std::move(row_));
  return true;
}

/// Debug output starts with "host:pid:thread" or a time in brackets, with no space before it.
std::string_view NcclRows::text_before_noise(const LogLine& line) const {
  const auto mark = line.text.find_first_of(":[");
  if (mark == npos) return line.text.substr(0, line.text.find("nccl "));
  const std::size_t start = line.text.rfind(' ', mark) + 1;
  const std::string_view word = line.text.substr(start, mark - start);
  for (const std::string_view cell : nccl_named_cells) {
    if (word.starts_with(cell) && !hosts.contains(word))
      return line.text.substr(0, start + cell.size());
  }
  for (std::size_t length = 0; length < std::min(word.size(), longest_row_part); ++length) {
    if (hosts.contains(word.substr(length))) return line.text.substr(0, start + length);
  }
  if (start == 0 && !joins_.empty()) return {};
  return line.text.substr(0, start + number_before_host(word).size());
}

void NcclRows::add_part(const LogLine& line, std::string_view part) {
  if (joins_.empty()) {
    joins_.emplace_back(part);
    first_part_line_ = line.number;
    first_part_has_noise_ = part.size() < line.text.size();
    first_part_is_doubtful_ =
        part.find(' ') == npos && (first_part_has_noise_ || !line.is_indented);
    return;
  }
  if (joins_.size() > most_joins || part.size() > longest_row_part) return;
  std::vector<std::string> longer;
  longer.reserve(3 * joins_.size());
  for (const std::string& before : joins_) {
    for (const bool spaced : {line.is_indented, !line.is_indented})
      longer.push_back(fmt::format("{}{}{}", before, spaced ? " " : "", part));
  }
  // The part may also be some other program's output.
  longer.insert(longer.end(), joins_.begin(), joins_.end());
  joins_ = std::move(longer);
  first_part_is_doubtful_ = false;
}

/// Reads a row that follows other output on the same line.
bool NcclRows::read_after_noise(const LogLine& line) {
  std::size_t timing = 0;
  while (timing + 2 < line.words.size() && !is_nccl_timing(line, timing)) ++timing;
  if (timing + 2 >= line.words.size() || (!columns_ && run_.rows.empty())) return false;
  for (std::size_t first = timing - std::min<std::size_t>(timing, 5); first < timing; ++first) {
    const Words rest = Words{line.words}.subspan(first);
    if (!starts_nccl_row(rest)) continue;
    finish_row();
    if (add_rejoined(rest, line.number)) return true;
  }
  if (!joins_.empty()) return false;
  log_.warn_of_cut_row(line.number);
  return true;
}

void NcclRows::finish_row() {
  if (joins_.empty()) return;
  std::vector<std::string> cells;
  for (const std::string& join : std::exchange(joins_, {})) {
    cells = split(join, ' ');
    std::erase(cells, "");
    if (add_rejoined(std::vector<std::string_view>{cells.begin(), cells.end()}, first_part_line_))
      return;
  }
  // The last join is the first part alone.
  if (!add_cut_row_that_failed(std::vector<std::string_view>{cells.begin(), cells.end()}) &&
      !first_part_is_doubtful_)
    log_.warn_of_cut_row(first_part_line_);
}

}  // namespace gradex::analyze
