#include "records/run_record.hpp"

#include <fmt/chrono.h>

#include <ctime>

namespace gradex::records {

RunRecord RunRecord::starting(std::string_view command_line) {
  return {.version = GRADEX_VERSION,
          .command = std::string{command_line},
          .time = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
}

}  // namespace gradex::records
