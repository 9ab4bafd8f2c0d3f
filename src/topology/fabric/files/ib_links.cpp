#include "topology/fabric/files/ib_links.hpp"

#include <array>

#include "core/text.hpp"
#include "core/units.hpp"

namespace gradex::topology {

std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const auto word = text.substr(0, text.find_first_of(" \t"));
  text.remove_prefix(word.size());
  return word;
}

std::string outermost(std::string_view text, char quote) {
  const auto begin = text.find(quote);
  const auto end = text.rfind(quote);
  return std::string{begin == end ? "" : trim(text.substr(begin + 1, end - begin - 1))};
}

std::optional<double> rate_named(std::string_view word) {
  // Lane rates are in Gb/s after line coding.
  constexpr std::array<std::pair<std::string_view, double>, 9> lanes{{{"sdr", 2},
                                                                      {"ddr", 4},
                                                                      {"qdr", 8},
                                                                      {"fdr10", 10},
                                                                      {"fdr", 14.0625 * 64 / 66},
                                                                      {"edr", 25},
                                                                      {"hdr", 50},
                                                                      {"ndr", 100},
                                                                      {"xdr", 200}}};
  const std::string name = lower(word);
  const auto times = name.find('x');
  if (times == 0 || times > 2 || name.find_first_not_of("0123456789") != times) return std::nullopt;
  for (const auto& [speed, gigabits] : lanes) {
    if (name.substr(times + 1) == speed) {
      return parse_int(name.substr(0, times), 1, 12) * gigabits * 1e9 / 8;
    }
  }
  return std::nullopt;
}

std::string parse_guid(std::string_view text) {
  std::string guid = lower(text);
  if (guid.starts_with("0x")) guid.erase(0, 2);
  if (guid.empty() || guid.size() > 16 || guid.find_first_not_of("0123456789abcdef") != npos) {
    fail("'{}' is not a GUID; save the dump again, unedited", excerpt(text));
  }
  return guid;
}

int parse_port(std::string_view text) {
  return with_context("port", [&] { return parse_int(excerpt(text), 0, 255); });
}

}  // namespace gradex::topology
