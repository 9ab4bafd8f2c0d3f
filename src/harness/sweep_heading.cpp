#include "harness/sweep_heading.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "reduce/data_type.hpp"
#include "results/table.hpp"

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

std::string method_text(const SweepOptions& options) {
  std::string text = fmt::format(
      "Measured {} of {} in {} buffers, rewritten before each exchange; {}. Time is the median of "
      "the slowest rank, +- its 95% interval. Overlapping intervals tie.",
      collective_names[options.collective], data_type_names[options.type],
      buffer_names[options.buffers],
      options.timing.check ? "every result is checked" : "results are NOT checked");
  if (size_of(options.type) == 2)
    text += fmt::format(" Sums are {}.", accumulation_of(options.type));
  return wrap_text(text, page_width);
}

}  // namespace gradex
