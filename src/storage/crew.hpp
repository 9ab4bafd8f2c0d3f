#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "core/units.hpp"
#include "storage/buffer.hpp"

namespace gradex {

/// Numbered tasks that any thread may do, each with that thread's buffer.
struct Chores {
  std::size_t count = 0;
  std::function<void(std::size_t task, IoBuffer& buffer)> work;
};

/// Threads that take chores in order. The first failure stops them all, and so does destruction.
class Crew {
 public:
  /// Only the first `allowed` are begun until allow() raises that.
  Crew(int threads, Chores chores, std::size_t allowed = SIZE_MAX);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  void allow(std::size_t tasks);

  /// Whether the first `tasks` are done within `patience`. Throws what a task threw.
  bool wait_for(std::size_t tasks, Seconds patience);
  /// Waits for all of them.
  void finish();

  std::size_t count() const { return chores_.count; }
  std::size_t done() const;
  /// From the start to the end of the latest task.
  Seconds elapsed() const;

 private:
  void serve();

  Chores chores_;
  mutable std::mutex mutex_;
  std::condition_variable_any may_begin_;
  std::condition_variable progressed_;
  std::stop_source stop_;
  std::size_t allowed_;
  std::size_t next_ = 0;
  std::size_t awaited_ = 0;
  std::set<std::size_t> running_;
  std::exception_ptr failure_;
  Clock::time_point began_ = Clock::now();
  Clock::time_point latest_ = began_;
  std::vector<std::jthread> threads_;
};

/// Of the crew that this thread works for, if any.
std::stop_token crew_stop_token();

/// Sleeps. On a crew's thread, throws as soon as the crew is stopped.
void pause_until(Clock::time_point moment);
inline void pause_for(Seconds time) {
  pause_until(Clock::now() + std::chrono::duration_cast<Clock::duration>(time));
}

}  // namespace gradex
