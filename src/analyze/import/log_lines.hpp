#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace gradex::analyze {

/// A number as a tool printed it. The true value is within `rounding` of `value`.
struct PrintedNumber {
  double value = 0;
  double rounding = 0;

  double low() const { return value - rounding; }
  double high() const { return value + rounding; }
};

/// Nothing unless the whole word is a finite number from 0 up.
std::optional<PrintedNumber> figure_in(std::string_view word);

/// The whole number that the text starts with, if it is a plausible number of ranks; otherwise 0.
int count_in(std::string_view text);

/// Whether time times rate can be `amount`, given their rounding and a margin of 1%.
bool is_product(const PrintedNumber& time, const PrintedNumber& rate, double amount);

struct LogLine {
  int number = 0;
  std::string_view original;  ///< With its letter case and spacing.
  std::string_view text;      ///< In lower case, with one space between words.
  std::vector<std::string_view> words;
  bool may_be_cut = false;  ///< The file ends in this line, without a line end.
  bool is_indented = false;
  bool returns_to_host = false;  ///< Another host's output has interrupted that of this line's.

  bool has(std::string_view part) const { return text.find(part) != std::string_view::npos; }
  bool starts_with_digit() const { return text.front() >= '0' && text.front() <= '9'; }
  /// The text after the first `label`; empty if there is none.
  std::string_view after(std::string_view label) const;
  /// Nothing if the line has no such word, or the word is not a figure.
  std::optional<PrintedNumber> figure(std::size_t word) const {
    return word < words.size() ? figure_in(words[word]) : std::nullopt;
  }
  /// Whether other output stands before the figures of a row with so many columns.
  bool ends_in_row(std::size_t columns) const;
  /// The figure as an optional time of a row: zero if there is none.
  float extra_time(std::size_t word) const {
    return word < words.size() ? static_cast<float>(figure(word).value_or(PrintedNumber{}).value)
                               : 0;
  }
};

/// Goes through the lines that are not blank. It removes launchers' labels, hosts' names,
/// timestamps, and the marks of quoted mail and Markdown tables.
class LogScanner {
 public:
  LogScanner(std::string_view text, int first_line)
      : rest_{text}, line_{.number = first_line - 1} {}

  /// Returns false at the end of the text.
  bool advance();
  /// Valid until the next advance().
  const LogLine& line() const { return line_; }

 private:
  void erase_host();
  void split_words();

  std::string_view rest_;
  std::string original_;
  std::string lowered_;
  LogLine line_;
  std::set<std::string, std::less<>> hosts_;
  std::string last_host_;
};

/// The names of a table's columns.
class Heading {
 public:
  Heading() = default;
  /// A name runs over several words, up to the first for which `ends_name` is true.
  Heading(const LogLine& line, bool (*ends_name)(std::string_view word));

  /// The place of the first column whose name contains one of `parts`, or npos.
  std::size_t find(std::initializer_list<std::string_view> parts) const;
  std::size_t size() const { return names_.size(); }
  bool operator==(const Heading&) const = default;

 private:
  std::vector<std::string> names_;
};

}  // namespace gradex::analyze
