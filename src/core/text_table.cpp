#include "core/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace gradex {

std::string format_table(std::string_view alignment, const TextTable& rows) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    std::size_t last_start = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
      last_start = line.size();
      line += alignment[i] == '<' ? fmt::format("{:<{}}  ", row[i], widths[i])
                                  : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    table += wrap_text(line, page_width, std::min(last_start, page_width * 2 / 3));
  }
  return table;
}

}  // namespace gradex
