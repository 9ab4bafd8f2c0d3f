#include "results/record.hpp"

#include <fmt/format.h>

#include <array>
#include <ctime>

namespace gradex {
namespace {

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

}  // namespace

Record run_record(std::string_view command_line) {
  return {{"record", "run"},
          {"format", format_version},
          {"version", GRADEX_VERSION},
          {"command", command_line},
          {"time", utc_now()}};
}

double rounded(double value) { return std::strtod(fmt::format("{:.7g}", value).c_str(), nullptr); }

std::optional<double> number_in(const Record& record, const char* key) {
  return record.contains(key) ? std::optional{record.at(key).get<double>()} : std::nullopt;
}

Record spread_keys(const Summary& time_us) {
  return {{"min_us", rounded(time_us.min)},         {"p99_us", rounded(time_us.p99)},
          {"p99_low_us", rounded(time_us.p99_low)}, {"ci_low_us", rounded(time_us.ci_low)},
          {"ci_high_us", rounded(time_us.ci_high)}, {"ci_level", rounded(time_us.ci_level)},
          {"iterations", time_us.samples}};
}

const char* time_key(const Record& record) {
  return record.at("record") == "step" || record.at("record") == "io" ? "step_us" : "time_us";
}

Summary summary_from(const Record& record) {
  const double median = record.at(time_key(record));
  const double p99 = record.value("p99_us", median);
  return {.samples = record.value("iterations", std::size_t{1}),
          .median = median,
          .min = record.value("min_us", median),
          .p99 = p99,
          .p99_low = record.value("p99_low_us", p99),
          .ci_low = record.value("ci_low_us", median),
          .ci_high = record.value("ci_high_us", median),
          .ci_level = record.value("ci_level", 0.0),
          .mean = record.value("mean_us", median),
          .mean_margin = record.value("mean_margin_us", 0.0)};
}

std::string to_json_line(const Record& record) {
  return record.dump(-1, ' ', false, Record::error_handler_t::replace) + '\n';
}

}  // namespace gradex
