#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "core/units.hpp"

namespace gradex {

struct Slowness {
  Seconds first_byte{};        ///< Added to every request.
  std::optional<double> rate;  ///< Bytes a second, for all of a process's requests together.
};

struct StoreTraffic {
  std::size_t requests = 0;
  std::size_t bytes = 0;
  std::size_t retries = 0;

  StoreTraffic operator-(const StoreTraffic& earlier) const {
    return {requests - earlier.requests, bytes - earlier.bytes, retries - earlier.retries};
  }
};

/// What all of a process's requests pass through: it makes storage slower on purpose, and counts.
class Throttle {
 public:
  /// Only while no request is under way.
  void set(Slowness slowness) { slowness_ = slowness; }

  /// Waits for the first byte, and returns that moment.
  Clock::time_point begin() const;
  /// Waits until a link of the given rate, which serves one request at a time, has moved the bytes.
  void end(Clock::time_point first_byte, std::size_t bytes);
  void count_retry() { ++retries_; }

  StoreTraffic traffic() const { return {requests_, bytes_, retries_}; }

 private:
  Slowness slowness_;
  std::mutex mutex_;
  Clock::time_point link_free_;
  std::atomic<std::size_t> requests_ = 0;
  std::atomic<std::size_t> bytes_ = 0;
  std::atomic<std::size_t> retries_ = 0;
};

}  // namespace gradex
