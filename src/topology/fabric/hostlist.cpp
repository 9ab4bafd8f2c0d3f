#include "topology/fabric/hostlist.hpp"

#include <charconv>
#include <cstdint>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"

namespace gradex::topology {
namespace {

[[noreturn]] void refuse_size() {
  fail("it expands past the limit of {} names; check its ranges", max_hostlist_names);
}

std::uint64_t parse_bound(std::string_view digits, std::string_view range) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || end != digits.data() + digits.size() || digits.size() > 20) {
    fail("'{}' is not a number or a range; write it like [1-4,7]", excerpt(range));
  }
  return value;
}

/// Expands the inside of a pair of brackets. As in Slurm, the lower bound's digits set the width.
std::vector<std::string> expand_ranges(std::string_view ranges, std::size_t room) {
  std::vector<std::string> numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const auto dash = range.find('-');
    const auto low_digits = trim(range.substr(0, dash));
    const auto low = parse_bound(low_digits, range);
    const auto high = dash == npos ? low : parse_bound(trim(range.substr(dash + 1)), range);
    if (high < low) fail("the range {} runs backwards; write the lower number first", range);
    if (high - low >= room - numbers.size()) refuse_size();
    for (std::uint64_t step = 0; step <= high - low; ++step) {
      numbers.push_back(fmt::format("{:0{}}", low + step, low_digits.size()));
    }
  }
  return numbers;
}

/// Expands one name with any number of brackets. The last bracket varies fastest.
std::vector<std::string> expand_pattern(std::string_view pattern, std::size_t room) {
  if (room == 0) refuse_size();
  std::vector<std::string> names{""};
  while (!pattern.empty()) {
    const bool bracket = pattern.front() == '[';
    const auto length =
        bracket ? pattern.find(']') + 1 : std::min(pattern.find('['), pattern.size());
    const auto endings = bracket ? expand_ranges(pattern.substr(1, length - 2), room / names.size())
                                 : std::vector{std::string{pattern.substr(0, length)}};
    std::vector<std::string> longer;
    for (const auto& name : names) {
      for (const auto& ending : endings) {
        if (name.size() + ending.size() > max_host_name_length) {
          fail("a name is past the limit of {} characters; separate names with commas",
               max_host_name_length);
        }
        longer.push_back(name + ending);
      }
    }
    names = std::move(longer);
    pattern.remove_prefix(length);
  }
  return names;
}

/// A pattern ends at the first comma or blank outside brackets.
std::size_t pattern_length(std::string_view list) {
  bool inside = false;
  std::size_t length = 0;
  for (; length < list.size(); ++length) {
    const char c = list[length];
    if (!inside && std::string_view{", \t\r\n"}.find(c) != npos) break;
    if (c == (inside ? '[' : ']')) fail("its brackets do not pair up; write it like n[1-4,7]");
    if (c == '[' || c == ']') inside = !inside;
    if (c == ';') fail("';' does not separate names; use commas");
  }
  if (inside) fail("a '[' is never closed; add the ']'");
  return length;
}

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list) {
  return with_context(fmt::format("host list '{}'", excerpt(list)), [&] {
    std::vector<std::string> names;
    while (!list.empty()) {
      const auto length = pattern_length(list);
      if (length > 0) {
        for (auto& name :
             expand_pattern(list.substr(0, length), max_hostlist_names - names.size())) {
          names.push_back(std::move(name));
        }
      }
      // Read as two names, "gpu [1-4]" would give five hosts.
      const auto next = list.find_first_not_of(" \t\r\n", length);
      if (length > 0 && next != npos && list[next] == '[') {
        fail("a blank stands before '['; remove it, or the indentation of a continued line");
      }
      list.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return names;
  });
}

}  // namespace gradex::topology
