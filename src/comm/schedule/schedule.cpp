#include "comm/schedule/schedule.hpp"

namespace gradex::comm {

std::size_t sum_length(std::span<const Transfer> transfers) {
  std::size_t length = 0;
  while (length < transfers.size() && transfers[length].is_operand() &&
         transfers[length].blocks == transfers.front().blocks) {
    ++length;
  }
  return length;
}

void Lane::repeat(int times, BlockRange window, std::vector<Transfer> transfers) {
  std::erase_if(transfers, [](const Transfer& transfer) { return transfer.blocks.empty(); });
  const bool idle = std::all_of(transfers.begin(), transfers.end(), [](const Transfer& transfer) {
    return transfer.action == Action::add_own;
  });
  if (times > 0 && !idle) rounds.push_back({std::move(transfers), times, window});
}

int Schedule::widest_transfer() const {
  int widest = 0;
  for (const Lane& each : lanes) {
    for (const Round& round : each.rounds) {
      for (const Transfer& transfer : round.transfers) {
        widest = std::max(widest, transfer.blocks.count);
      }
    }
  }
  return widest;
}

}  // namespace gradex::comm
