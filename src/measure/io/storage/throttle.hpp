#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "core/units.hpp"

namespace gradex::measure {

struct ThrottleSettings {
  Seconds first_byte{};        ///< This latency is added to every request.
  std::optional<double> rate;  ///< Bytes per second, shared by all requests of the process.
};

struct StoreTraffic {
  std::size_t requests = 0;
  std::size_t bytes = 0;
  std::size_t retries = 0;

  StoreTraffic operator-(const StoreTraffic& earlier) const {
    return {requests - earlier.requests, bytes - earlier.bytes, retries - earlier.retries};
  }
};

/// Counts all storage requests of a process, and delays them to emulate slower storage.
class Throttle {
 public:
  /// Call this only while no request is in flight.
  void set(ThrottleSettings settings) { settings_ = settings; }

  /// Waits for the added latency, and returns the time of the first byte.
  Clock::time_point begin() const;
  /// Waits until a link with the set rate, serving one request at a time, has moved the bytes.
  void end(Clock::time_point first_byte, std::size_t bytes);
  void count_retry() { ++retries_; }

  StoreTraffic traffic() const { return {requests_, bytes_, retries_}; }

 private:
  ThrottleSettings settings_;
  std::mutex mutex_;
  Clock::time_point link_free_;
  std::atomic<std::size_t> requests_ = 0;
  std::atomic<std::size_t> bytes_ = 0;
  std::atomic<std::size_t> retries_ = 0;
};

}  // namespace gradex::measure
