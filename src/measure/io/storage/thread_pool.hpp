#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "core/units.hpp"
#include "measure/io/storage/buffer.hpp"

namespace gradex::measure {

/// Numbered tasks that any thread may run. Each call gets that thread's own buffer.
struct Tasks {
  std::size_t count = 0;
  std::function<void(std::size_t task, IoBuffer& buffer)> work;
};

/// Threads that start tasks in order. The first failure stops all threads, as does the destructor.
class ThreadPool {
 public:
  /// Only the first `allowed` tasks are started, until allow() raises that limit.
  ThreadPool(int threads, Tasks tasks, std::size_t allowed = SIZE_MAX);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  void allow(std::size_t tasks);

  /// Returns whether the first `tasks` finish within `timeout`. Rethrows a task's exception.
  bool wait_for(std::size_t tasks, Seconds timeout);
  void finish();

  std::size_t count() const { return tasks_.count; }
  std::size_t done() const;
  /// Returns the time from construction until the most recent task finished.
  Seconds elapsed() const;

 private:
  void run_worker();

  Tasks tasks_;
  mutable std::mutex mutex_;
  std::condition_variable_any may_start_;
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

/// Returns the stop token of this thread's pool, or an empty token outside a pool.
std::stop_token pool_stop_token();

/// Sleeps until `moment`. On a pool's thread, it throws as soon as the pool is stopped.
void pause_until(Clock::time_point moment);
inline void pause_for(Seconds time) {
  pause_until(Clock::now() + std::chrono::duration_cast<Clock::duration>(time));
}

}  // namespace gradex::measure
