#include "cli/flags/criteria_flags.hpp"

#include "core/units.hpp"

namespace gradex::cli {

double parse_share(std::string_view text) {
  const bool percent = text.ends_with('%');
  const double number = parse_number(text.substr(0, text.size() - (percent ? 1 : 0)));
  if (number < 0) fail("'{}' is below zero", text);
  if (!percent && number >= 1)
    fail("'{0}' could be a fraction or a percentage; write it like {0}%", text);
  return percent ? number / 100 : number;
}

std::vector<Flag> criteria_flags() {
  return {
      {"--thresholds", "FILE", "Exit with status 1 if a result misses a limit in this TOML file"},
      {"--baseline", "FILE",
       "Exit with status 1 if a time is slower than in this result file or log", "", true},
      {"--tolerance", "SHARE", "Allowed slowdown relative to the baseline", "10%"}};
}

analyze::CriteriaFiles criteria_files(const Arguments& arguments) {
  analyze::CriteriaFiles files{.thresholds = arguments.optional_text("--thresholds"),
                               .baselines = arguments.all("--baseline"),
                               .tolerance = arguments.value("--tolerance", parse_share)};
  if (arguments.given("--tolerance") && files.baselines.empty())
    fail("--tolerance needs --baseline FILE");
  return files;
}

}  // namespace gradex::cli
