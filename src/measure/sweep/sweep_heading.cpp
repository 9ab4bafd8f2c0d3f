#include "measure/sweep/sweep_heading.hpp"

#include <fmt/format.h>

#include "comm/reduce/data_type.hpp"

namespace gradex {

RunMethod describe_method(const SweepOptions& options) {
  RunMethod method{.collective = std::string{collective_names[options.collective]},
                   .dtype = std::string{data_type_names[options.type]},
                   .accumulation = accumulation_of(options.type),
                   .buffers = std::string{buffer_names[options.buffers]},
                   .buffer_policy = "one buffer, rewritten by its rank before each exchange",
                   .segment = "auto",
                   .send_bytes = options.plan.send_bytes,
                   .seed = options.timing.seed,
                   .checked = options.timing.check};
  if (options.plan.segment_bytes) method.segment = *options.plan.segment_bytes;
  return method;
}

std::string method_text(const SweepOptions& options, Kind kind) {
  std::string text = fmt::format(
      "Times are {}: {} of {} in {} buffers, rewritten before each exchange.\n"
      "{}. Time is the median of the slowest rank, +- its 95% interval;\n"
      "overlapping intervals tie. Skew is the slowest rank's time less the fastest's.\n",
      kind_names[kind], collective_names[options.collective], data_type_names[options.type],
      buffer_names[options.buffers],
      options.timing.check ? "Every result is checked" : "Results are NOT checked");
  if (size_of(options.type) == 2)
    text += fmt::format("Sums are {}.\n", accumulation_of(options.type));
  return text;
}

}  // namespace gradex
