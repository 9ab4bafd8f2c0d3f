#include "measure/io/storage/thread_pool.hpp"

#include "gradex/error.hpp"

namespace gradex::measure {
namespace {

thread_local std::stop_token thread_stop_token;

}  // namespace

ThreadPool::ThreadPool(int threads, Tasks tasks, std::size_t allowed)
    : tasks_{std::move(tasks)}, allowed_{allowed} {
  try {
    while (threads_.size() < std::min<std::size_t>(threads, tasks_.count))
      threads_.emplace_back([this] { run_worker(); });
  } catch (const std::system_error&) {
    stop_.request_stop();
    throw Error{"cannot start that many threads; lower --readers or --list-workers"};
  }
}

ThreadPool::~ThreadPool() { stop_.request_stop(); }

void ThreadPool::allow(std::size_t tasks) {
  const std::scoped_lock lock{mutex_};
  allowed_ = tasks;
  may_start_.notify_all();
}

bool ThreadPool::wait_for(std::size_t tasks, Seconds timeout) {
  std::unique_lock lock{mutex_};
  awaited_ = tasks;
  const bool reached = progressed_.wait_for(lock, timeout, [&] {
    return failure_ || (running_.empty() ? next_ : *running_.begin()) >= tasks;
  });
  if (failure_) std::rethrow_exception(failure_);
  return reached;
}

void ThreadPool::finish() {
  while (!wait_for(count(), Seconds{1})) continue;
}

std::size_t ThreadPool::done() const {
  const std::scoped_lock lock{mutex_};
  return next_ - running_.size();
}

Seconds ThreadPool::elapsed() const {
  const std::scoped_lock lock{mutex_};
  return latest_ - began_;
}

void ThreadPool::run_worker() {
  thread_stop_token = stop_.get_token();
  IoBuffer buffer;
  std::unique_lock lock{mutex_};
  while (may_start_.wait(lock, thread_stop_token,
                         [&] { return next_ < allowed_ || next_ == count(); })) {
    if (next_ == count() || stop_.stop_requested()) return;
    const std::size_t task = next_++;
    running_.insert(task);
    lock.unlock();
    std::exception_ptr failure;
    try {
      tasks_.work(task, buffer);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure && !failure_) failure_ = failure;
    if (failure) stop_.request_stop();
    running_.erase(task);
    latest_ = Clock::now();
    if (failure || next_ >= awaited_) progressed_.notify_one();
  }
}

std::stop_token pool_stop_token() { return thread_stop_token; }

void pause_until(Clock::time_point moment) {
  if (moment > Clock::now()) {
    std::mutex alone;
    std::unique_lock lock{alone};
    std::condition_variable_any{}.wait_until(lock, thread_stop_token, moment, [] { return false; });
  }
  if (thread_stop_token.stop_requested()) throw Error{"stopped"};
}

}  // namespace gradex::measure
