#include "analyze/import/log_lines.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "core/text.hpp"

namespace gradex::analyze {
namespace {

/// mpirun --tag-output writes "[1,0]<stdout>:" after whatever a rank has flushed, and
/// --timestamp-output writes "Mon Jan  5 10:00:00 2026<stdout>:". Both may be given.
void erase_tags(std::string& line) {
  constexpr std::size_t date_length = 24;
  for (auto tag = line.find("<std"); tag != npos; tag = line.find("<std", tag)) {
    auto start = tag > 0 && line[tag - 1] == ']' ? line.rfind('[', tag) : tag;
    const auto end = line.find('>', tag);
    if (start == npos || end == npos) return;
    if (start >= date_length && line[start - 8] == ':' && line[start - 11] == ':')
      start -= date_length;
    if (start == tag) return;
    line.erase(start, end + (line.compare(end, 2, ">:") == 0 ? 2 : 1) - start);
    tag = start;
  }
}

/// srun -l writes "12: " likewise, and MPICH's launcher "[12] ".
void erase_labels(std::string& line) {
  std::size_t start = 0;
  while (line[start] == ' ' || line[start] == '\t') ++start;
  const bool bracketed = line[start] == '[';
  const std::size_t digits = start + (bracketed ? 1 : 0);
  std::size_t end = digits;
  while (line[end] >= '0' && line[end] <= '9') ++end;
  if (end == digits || line[end] != (bracketed ? ']' : ':')) return;
  const std::string label = line.substr(start, end + 1 - start) + ' ';
  line += ' ';
  if (line.compare(start, label.size(), label) != 0) return;
  for (auto at = start; at != npos; at = line.find(label, at))
    line.replace(at, label.size(), label.size(), ' ');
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

/// Half a unit in the last place of a number such as "12.50" or "1.0e+07".
double rounding_of(std::string_view word) {
  std::size_t end = 0;
  std::size_t point = npos;
  for (; end < word.size() && word[end] != 'e' && word[end] != 'E'; ++end) {
    if (word[end] == '.') point = end;
  }
  const std::size_t decimals = point == npos ? 0 : end - point - 1;
  constexpr std::array common{0.5, 0.05, 0.005};
  if (end == word.size() && decimals < common.size()) return common[decimals];
  const double exponent =
      end == word.size() ? 0 : std::atof(std::string{word.substr(end + 1)}.c_str());
  return 0.5 * std::pow(10.0, exponent - static_cast<double>(decimals));
}

}  // namespace

std::optional<PrintedNumber> figure_in(std::string_view word) {
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || end != word.data() + word.size() || !std::isfinite(value) ||
      value < 0)
    return std::nullopt;
  return PrintedNumber{value, rounding_of(word)};
}

int count_in(std::string_view text) {
  constexpr int most = 1 << 24;
  int count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return count > 0 && count <= most ? count : 0;
}

bool is_product(const PrintedNumber& time, const PrintedNumber& rate, double amount) {
  return std::max(time.low(), 0.0) * rate.low() <= 1.01 * amount &&
         time.high() * rate.high() >= 0.99 * amount;
}

std::string_view LogLine::after(std::string_view label) const {
  const auto at = text.find(label);
  return at == npos ? "" : text.substr(at + label.size());
}

bool LogLine::ends_in_row(std::size_t columns) const {
  // The size is not counted, since it may be joined to the other output.
  if (columns < 3 || words.size() < columns || text.starts_with('#')) return false;
  const auto figures = words.end() - static_cast<std::ptrdiff_t>(columns - 1);
  return std::all_of(figures, words.end(), [](auto word) { return figure_in(word).has_value(); }) &&
         std::any_of(figures, words.end(), [](auto word) { return word.find('.') != npos; });
}

bool LogScanner::advance() {
  do {
    if (rest_.empty()) return false;
    const auto end = rest_.find('\n');
    original_.assign(rest_.substr(0, end));
    rest_.remove_prefix(end == npos ? rest_.size() : end + 1);
    ++line_.number;
    line_.may_be_cut = end == npos;
    erase_tags(original_);
    erase_timestamp(original_);
    erase_labels(original_);
    erase_host();
    split_words();
  } while (line_.words.empty());
  return true;
}

/// pdsh and clush write "node01: " before each line. Messages start with such words too, so a word
/// counts as a host once it has stood before a comment or a rule, with which every tool begins.
void LogScanner::erase_host() {
  line_.returns_to_host = false;
  const auto end = std::min(original_.find(' '), original_.size());
  if (end < 2 || original_[end - 1] != ':') return;
  const std::string_view host{original_.data(), end};
  const std::string_view rest = trim(std::string_view{original_}.substr(end));
  if (hosts_.contains(host)) {
    line_.returns_to_host = host != last_host_;
  } else if (rest.starts_with('#') || rest.starts_with("---")) {
    hosts_.emplace(host);
  } else {
    return;
  }
  last_host_ = host;
  original_.erase(0, end + 1);
}

void LogScanner::split_words() {
  const auto is_gap = [](char c) { return c == ' ' || c == '\t' || c == '|'; };
  if (lowered_.size() <= original_.size()) lowered_.resize(original_.size() + 1);
  line_.words.clear();
  // The string's terminating zero ends each inner loop.
  const char* in = original_.c_str();
  char* const first = lowered_.data();
  char* out = first;
  while (is_gap(*in) || *in == '>') ++in;
  line_.original = in;
  line_.is_indented = in != original_.c_str();
  while (*in != '\0') {
    if (out != first) *out++ = ' ';
    const char* const word = out;
    for (; *in != '\0' && !is_gap(*in); ++in)
      *out++ = *in >= 'A' && *in <= 'Z' ? static_cast<char>(*in - 'A' + 'a') : *in;
    line_.words.emplace_back(word, out);
    while (is_gap(*in)) ++in;
  }
  line_.text = {first, out};
}

Heading::Heading(const LogLine& line, bool (*ends_name)(std::string_view word)) {
  bool complete = true;
  for (const std::string_view word : line.words) {
    if (word == "#") continue;
    if (complete) names_.emplace_back();
    names_.back().append(complete ? "" : " ").append(word);
    complete = ends_name(word);
  }
}

std::size_t Heading::find(std::initializer_list<std::string_view> parts) const {
  for (std::size_t column = 0; column < names_.size(); ++column) {
    for (const std::string_view part : parts) {
      if (names_[column].find(part) != npos) return column;
    }
  }
  return npos;
}

}  // namespace gradex::analyze
