#include "workload/call_log.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace gradex::workload {
namespace {

/// Finds the shortest period with the Knuth-Morris-Pratt failure function.
std::size_t shortest_period(std::span<const LoggedCall> calls) {
  std::vector<std::size_t> border(calls.size());
  for (std::size_t i = 1; i < calls.size(); ++i) {
    std::size_t length = border[i - 1];
    while (length > 0 && calls[i] != calls[length]) length = border[length - 1];
    border[i] = length + (calls[i] == calls[length] ? 1 : 0);
  }
  return calls.size() - border.back();
}

}  // namespace

ElementRange one_period(std::span<const LoggedCall> calls) {
  // Programs start and end with other calls, so each attempt trims more from both ends.
  for (const std::size_t margin : {std::size_t{0}, calls.size() / 8, calls.size() / 4}) {
    const auto middle = calls.subspan(margin, calls.size() - 2 * margin);
    if (middle.empty()) break;
    const std::size_t period = shortest_period(middle);
    if (2 * period > middle.size()) continue;
    std::size_t first = margin;
    while (first > 0 && calls[first - 1] == calls[first - 1 + period]) --first;
    return {first, period};
  }
  return {0, calls.size()};
}

std::string call_log_text(std::span<const LoggedCall> calls) {
  const ElementRange step = one_period(calls);
  std::string text = fmt::format(
      "# {} of {} logged; the last is first, as backpropagation wants them\ncall,elements,ranks\n",
      counted(static_cast<long long>(step.count), "call"), calls.size());
  for (std::size_t i = step.count; i > 0; --i) {
    const LoggedCall& call = calls[step.first + i - 1];
    text += fmt::format("allreduce {},{},{}\n", i, call.bytes / 4, call.ranks);
  }
  return text;
}

}  // namespace gradex::workload
