#pragma once

#include <atomic>
#include <cstdint>

#include "comm/runtime/shared_region.hpp"

namespace gradex::comm {

/// Flags are this far apart to avoid false sharing, since CPUs fetch cache lines in pairs.
inline constexpr std::size_t flag_spacing = 128;

/// One counter per rank, at the same offset in each rank's part of a region. Counters only
/// increase, so they need no reset between runs.
class Flags {
 public:
  Flags(const SharedRegion& region, std::size_t offset, int members, int me)
      : region_{&region}, offset_{offset}, members_{members}, me_{me} {}

  /// Publishes everything that this rank wrote before.
  void raise(std::uint64_t value) const { of(me_).store(value, std::memory_order_release); }

  bool reached(int position, std::uint64_t value) const {
    return of(position).load(std::memory_order_acquire) >= value;
  }

  /// Whether all other ranks' flags have reached `value`, which must not decrease between calls.
  bool all_reached(std::uint64_t value) {
    if (value != wanted_) awaited_ = 0;
    wanted_ = value;
    for (; awaited_ < members_; ++awaited_) {
      if (awaited_ != me_ && !reached(awaited_, value)) return false;
    }
    return true;
  }

  /// The position that the last all_reached() stopped at.
  int awaited_position() const { return std::min(awaited_, members_ - 1); }

 private:
  std::atomic_ref<std::uint64_t> of(int position) const {
    return std::atomic_ref{*reinterpret_cast<std::uint64_t*>(region_->part(position) + offset_)};
  }

  const SharedRegion* region_;
  std::size_t offset_;
  int members_;
  int me_;
  std::uint64_t wanted_ = 0;
  int awaited_ = 0;
};

}  // namespace gradex::comm
