#include "harness/sweep_heading.hpp"

#include <fmt/format.h>

#include "reduce/data_type.hpp"

namespace gradex {

Record describe_method(const SweepOptions& options) {
  const auto segment = options.plan.segment_bytes;
  return {{"collective", collective_names[options.collective]},
          {"dtype", data_type_names[options.type]},
          {"accumulation", accumulation_of(options.type)},
          {"buffers", buffer_names[options.buffers]},
          {"buffer_policy", "one buffer, rewritten by its rank before each exchange"},
          {"segment", segment ? Record(*segment) : Record("auto")},
          {"send_bytes", options.plan.send_bytes},
          {"checked", options.timing.check},
          {"seed", options.timing.seed}};
}

std::string method_text(const SweepOptions& options, std::string_view kind) {
  std::string text = fmt::format(
      "Times are {}: {} of {} in {} buffers, rewritten before each exchange.\n"
      "{}. Time is the median of the slowest rank, +- its 95% interval;\n"
      "overlapping intervals tie. Skew is the slowest rank's time less the fastest's.\n",
      kind, collective_names[options.collective], data_type_names[options.type],
      buffer_names[options.buffers],
      options.timing.check ? "Every result is checked" : "Results are NOT checked");
  if (size_of(options.type) == 2)
    text += fmt::format("Sums are {}.\n", accumulation_of(options.type));
  return text;
}

}  // namespace gradex
