#pragma once

#include <string>
#include <vector>

#include "core/errors.hpp"
#include "core/text_file.hpp"
#include "results/record.hpp"

namespace gradex {

inline constexpr std::size_t most_result_file_bytes = std::size_t{512} << 20;

/// A whole number as an integer, so that 1024.0 reads and prints as 1024.
Record plain_number(double number);

/// JSON Lines as gradex writes them: one run or several, with or without a launcher's noise, and
/// perhaps cut short.
class ResultFile {
 public:
  struct Line {
    int number;
    Record record;
    std::size_t run;  ///< The place of its `run` record among the lines.

    const std::string& type() const { return record.at("record").get_ref<const std::string&>(); }
  };

  static ResultFile read(const std::string& path);
  explicit ResultFile(const TextFile& file);

  const std::string& name() const { return name_; }
  /// The first is a `run` record.
  const std::vector<Line>& lines() const { return lines_; }
  /// Whether every run ends as `complete`.
  bool is_complete() const;

  /// Calls `visit(record, run)` for each line, naming that line in any complaint about its keys.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Line& line : lines_) {
      blame(fmt::format("{}:{}", name_, line.number), [&] {
        try {
          visit(line.record, lines_[line.run].record);
        } catch (const Record::exception& error) {
          fail("the record is not as gradex writes it: {}", reason_of(error));
        }
      });
    }
  }

 private:
  static std::string reason_of(const Record::exception& error);
  void add(int number, Record record);

  std::string name_;
  std::vector<Line> lines_;
};

/// Whether a `run` record is of an emulation whose links did not all reach their rate.
bool outran_its_machine(const Record& run);

}  // namespace gradex
