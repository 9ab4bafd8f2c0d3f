#include "measure/sweep/sweep_heading.hpp"

#include <fmt/format.h>

#include "comm/reduce/data_type.hpp"

namespace gradex::measure {

records::RunMethod describe_method(const SweepOptions& options) {
  records::RunMethod method{
      .collective = std::string{comm::collective_names[options.collective]},
      .dtype = std::string{comm::data_type_names[options.type]},
      .accumulation = comm::accumulation_of(options.type),
      .buffers = std::string{buffer_names[options.buffers]},
      .buffer_policy = "one buffer, rewritten by its rank before each exchange",
      .segment = "auto",
      .send_bytes = options.plan.send_bytes,
      .seed = options.timing.seed,
      .checked = options.timing.check};
  if (options.plan.segment_bytes) method.segment = *options.plan.segment_bytes;
  return method;
}

std::string method_text(const SweepOptions& options, records::Kind kind) {
  std::string text = fmt::format(
      "Times are {}: {} of {} in {} buffers, rewritten before each exchange.\n"
      "{}. Time is the median of the slowest rank, +- its 95% interval;\n"
      "overlapping intervals tie. Skew is the slowest rank's time less the fastest's.\n",
      records::kind_names[kind], comm::collective_names[options.collective],
      comm::data_type_names[options.type], buffer_names[options.buffers],
      options.timing.check ? "Every result is checked" : "Results are NOT checked");
  if (comm::size_of(options.type) == 2)
    text += fmt::format("Sums are {}.\n", comm::accumulation_of(options.type));
  return text;
}

}  // namespace gradex::measure
