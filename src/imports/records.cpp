#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "imports/import.hpp"
#include "results/result.hpp"

namespace gradex {
namespace {

/// Calls `put(key, value)` for each key of a row's record. A value is text, an integer or a double.
template <class Put>
void for_each_key(const ImportedLog& log, const ImportedRow& row, Put& put) {
  using Text = std::string_view;
  const ImportedTest& test = log.test_of(row);
  put("record", Text{"result"});
  put("kind", Text{"imported"});
  put("collective", test.collective);
  put("algorithm", test.algorithm);
  put("ranks", std::int64_t{test.ranks});
  put("bytes", static_cast<std::int64_t>(row.bytes));
  put("dtype", test.dtype);
  put("status", Text{row.failed() ? "failed" : "ok"});
  if (test.nodes > 0) put("nodes", std::int64_t{test.nodes});
  if (test.concurrent_groups > 1) put("concurrent_groups", std::int64_t{test.concurrent_groups});
  if (!test.operation.empty()) put("operation", test.operation);
  if (!test.buffer_location.empty()) put("buffer_location", test.buffer_location);
  if (row.failed()) {
    put("reason", Text{row.validation == Validation::row_failed
                           ? "the tool found wrong results"
                           : "the tool found wrong results in this test, and names no row"});
  } else {
    put("time_us", row.time_us);
    put("algbw_gbs", row.algbw_gbs());
    put("busbw_gbs", row.algbw_gbs() * bus_factor(test.collective, test.ranks));
    put("statistic", test.statistic);
    const auto put_if_known = [&](Text key, double time_us) {
      if (time_us > 0 && std::isfinite(time_us)) put(key, time_us);
    };
    put_if_known("fastest_rank_us", row.fastest_rank_us);
    put_if_known("slowest_rank_us", row.slowest_rank_us);
    put_if_known("mean_rank_us", row.mean_rank_us);
    put_if_known("out_of_place_us", row.out_of_place_us);
    put_if_known("p99_us", row.p99_us);
  }
  put("tool", test.tool);
  put("source", log.source);
  put("line", std::int64_t{row.line});
}

struct RecordWriter {
  void operator()(std::string_view key, std::string_view text) { record[std::string{key}] = text; }
  void operator()(std::string_view key, std::int64_t number) { record[std::string{key}] = number; }
  void operator()(std::string_view key, double number) {
    record[std::string{key}] = rounded(number);
  }

  Record record = Record::object();
};

class JsonLineWriter {
 public:
  explicit JsonLineWriter(std::string& line) : line_{line} {}

  void operator()(std::string_view key, std::string_view text) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    add_key(key);
    if (std::all_of(text.begin(), text.end(), is_plain)) {
      (line_ += '"').append(text) += '"';
    } else {
      line_.append(to_json_line(text)).pop_back();
    }
  }

  void operator()(std::string_view key, std::int64_t number) {
    add_key(key);
    add_number(number);
  }

  /// With the seven digits of rounded(), and a decimal point so that it reads back as a double.
  void operator()(std::string_view key, double number) {
    add_key(key);
    const std::size_t start = line_.size();
    add_number(number, std::chars_format::general, 7);
    if (line_.find('.', start) == std::string::npos && line_.find('e', start) == std::string::npos)
      line_ += ".0";
  }

 private:
  void add_key(std::string_view key) {
    line_ += std::exchange(separator_, ',');
    ((line_ += '"').append(key) += '"') += ':';
  }

  template <class... Args>
  void add_number(Args... args) {
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), args...).ptr;
    line_.append(digits.data(), end - digits.data());
  }

  std::string& line_;
  char separator_ = '{';
};

}  // namespace

Record to_record(const ImportedLog& log, const ImportedRow& row) {
  RecordWriter writer;
  for_each_key(log, row, writer);
  return std::move(writer.record);
}

void append_json_line(std::string& text, const ImportedLog& log, const ImportedRow& row) {
  JsonLineWriter writer{text};
  for_each_key(log, row, writer);
  text += "}\n";
}

ResultFile to_result_file(const ImportedLog& log) {
  std::string text = to_json_line(run_record("gradex import " + log.source));
  for (const ImportedRow& row : log.rows) append_json_line(text, log, row);
  text += to_json_line({{"record", "end"}, {"status", "complete"}});
  return ResultFile{TextFile{log.source, text}};
}

}  // namespace gradex
