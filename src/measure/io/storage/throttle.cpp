#include "measure/io/storage/throttle.hpp"

#include "measure/io/storage/thread_pool.hpp"

namespace gradex::measure {

Clock::time_point Throttle::begin() const {
  pause_for(settings_.first_byte);
  return Clock::now();
}

void Throttle::end(Clock::time_point first_byte, std::size_t bytes) {
  if (settings_.rate && bytes > 0) {
    std::unique_lock lock{mutex_};
    const auto through = link_free_ = std::max(link_free_, first_byte) +
                                      std::chrono::duration_cast<Clock::duration>(
                                          Seconds{static_cast<double>(bytes) / *settings_.rate});
    lock.unlock();
    pause_until(through);
  }
  bytes_ += bytes;
  ++requests_;
}

}  // namespace gradex::measure
