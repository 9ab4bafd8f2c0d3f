#include "results/record.hpp"

#include <fmt/format.h>

#include <array>
#include <ctime>

namespace gradex {
namespace {

constexpr int format_version = 1;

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

std::string to_json_line(const Record& record) {
  return record.dump(-1, ' ', false, Record::error_handler_t::replace) + '\n';
}

}  // namespace gradex
