#include "imports/log_lines.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "core/text.hpp"

namespace gradex {
namespace {

/// mpirun --tag-output writes "[1,0]<stdout>:" after whatever a rank has flushed.
void erase_tags(std::string& line) {
  for (auto tag = line.find("]<std"); tag != npos; tag = line.find("]<std")) {
    const auto start = line.rfind('[', tag);
    const auto end = line.find('>', tag);
    if (start == npos || end == npos) return;
    line.erase(start, end + (line.compare(end, 2, ">:") == 0 ? 2 : 1) - start);
  }
}

/// srun -l writes "12: " likewise, and MPICH's launcher "[12] ".
void erase_labels(std::string& line) {
  const std::string first{trim(line).substr(0, trim(line).find(' '))};
  const bool of_srun = first.size() > 1 && first.ends_with(':') &&
                       first.find_first_not_of("0123456789") == first.size() - 1;
  const bool of_hydra = first.size() > 2 && first.starts_with('[') &&
                        first.find_first_not_of("0123456789", 1) == first.size() - 1;
  if (!of_srun && !of_hydra) return;
  line += ' ';
  for (auto at = line.find(first + ' '); at != npos; at = line.find(first + ' ', at))
    line.replace(at, first.size(), " ");
}

/// As loggers put it first: "2026-01-05T10:00:00Z", "[Jan 05 10:00:00]" or "10:00:00".
void erase_timestamp(std::string& line) {
  constexpr std::size_t longest_date = 20;
  const auto colon = line.find(':');
  if (colon < 2 || colon > longest_date || colon + 6 > line.size() || line[colon + 3] != ':')
    return;
  const auto is_digit = [&](std::size_t at) {
    return std::isdigit(static_cast<unsigned char>(line[at])) != 0;
  };
  const bool bracketed = line.starts_with('[');
  if (!is_digit(colon - 2) || !is_digit(colon + 1) || !is_digit(colon + 5) ||
      (!bracketed && line.find("  ") < colon))
    return;
  line.erase(0, std::min(line.find(bracketed ? ']' : ' ', colon), line.size() - 1) + 1);
}

}  // namespace

std::optional<double> figure_in(std::string_view word) {
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || end != word.data() + word.size() || !std::isfinite(value) ||
      value < 0)
    return std::nullopt;
  return value;
}

std::vector<double> LogLine::numbers() const {
  std::vector<double> values;
  for (const std::string& word : words) {
    const auto value = figure_in(word);
    if (!value && word != "pass" && word != "fail") return {};
    if (value) values.push_back(*value);
  }
  return values;
}

std::vector<LogLine> log_lines(const TextFile& file) {
  std::vector<LogLine> lines;
  std::istringstream stream{file.text()};
  int number = 0;
  for (std::string text; std::getline(stream, text);) {
    ++number;
    erase_tags(text);
    erase_timestamp(text);
    erase_labels(text);
    std::replace(text.begin(), text.end(), '|', ' ');
    text.erase(0, text.find_first_not_of("> \t"));
    LogLine line{number, "", {}, stream.eof()};
    std::istringstream words{lower(text)};
    for (std::string word; words >> word;) {
      line.text += (line.words.empty() ? "" : " ") + word;
      line.words.push_back(std::move(word));
    }
    if (!line.words.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace gradex
