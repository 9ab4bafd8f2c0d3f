#include "runtime/message_layout.hpp"

namespace gradex {
namespace {

constexpr std::size_t cache_line = 64;

/// Whether receiving straight into the buffer could change what the same step is still sending.
bool endangers_a_send(const Step& step, const Transfer& arrival) {
  return std::any_of(step.transfers.begin(), step.transfers.end(), [&](const Transfer& other) {
    if (other.action != Action::send) return false;
    const bool drift_together = step.repeat == 1 || other.block_stride == arrival.block_stride;
    return !drift_together || other.blocks.overlaps(arrival.blocks);
  });
}

}  // namespace

LaneLayout lay_out(const Lane& lane, const Binding& binding, std::size_t element_bytes,
                   std::size_t send_bytes, bool sends_from_input, bool copies_messages) {
  LaneLayout layout;
  for (const Step& step : lane.steps) {
    auto& landing = layout.landing.emplace_back();
    std::size_t scratch = 0;
    std::size_t requests = 0;
    for (const Transfer& transfer : step.transfers) {
      const std::size_t bytes = binding.most_elements(transfer.blocks.count) * element_bytes;
      const bool staged = transfer.action == Action::reduce ||
                          (copies_messages && transfer.is_message()) ||
                          (transfer.action == Action::receive && !sends_from_input &&
                           endangers_a_send(step, transfer));
      landing.push_back(staged ? scratch : LaneLayout::in_place);
      if (staged) scratch += round_up(bytes, cache_line);
      if (transfer.is_message())
        requests += binding.most_runs(transfer.blocks.count) + bytes / send_bytes;
    }
    layout.scratch_bytes = std::max(layout.scratch_bytes, scratch);
    layout.requests = std::max(layout.requests, requests);
    layout.operands = std::max(layout.operands, step.transfers.size() + 1);
  }
  return layout;
}

}  // namespace gradex
