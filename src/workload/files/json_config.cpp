#include "workload/files/json_config.hpp"

namespace gradex {
namespace {

constexpr int deepest_config = 64;

/// Python writes Infinity and NaN, which JSON lacks, and editors leave a comma before a bracket.
std::string as_strict_json(std::string text) {
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (in_string) {
      i += text[i] == '\\' ? 1 : 0;
      continue;
    }
    const std::string_view rest = std::string_view{text}.substr(i);
    if (rest.starts_with("Infinity")) text.replace(i, 8, "1e+00308");
    if (rest.starts_with("NaN")) text.replace(i, 3, "0.5");
    const auto next = text[i] == ',' ? rest.find_first_not_of(" \t\n", 1) : std::string::npos;
    if (next != std::string::npos && (rest[next] == '}' || rest[next] == ']')) text[i] = ' ';
  }
  return text;
}

}  // namespace

Json parse_config(const TextFile& file) {
  std::string text;
  int number = 1;
  for (const TextLine& line : file.lines()) {
    text.append(line.number - std::exchange(number, line.number), '\n').append(line.text);
  }
  const auto bounded = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest_config) fail("it nests past the limit of {} levels", deepest_config);
    return true;
  };
  try {
    return Json::parse(as_strict_json(std::move(text)), bounded, true, true);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    fail("this is not JSON: {}", what.substr(what.find("] ") + 2, 200));
  }
}

}  // namespace gradex
