#include "measure/io/storage_context.hpp"

#include <random>

#include "core/errors.hpp"

namespace gradex::measure {
namespace {

/// The interval at which busy ranks exchange their status.
constexpr Seconds heartbeat{0.05};
/// Removal must be quick: a launcher kills the job about a second after its signal.
constexpr int removing_threads = 16;

std::unique_ptr<Store> open_on_all_ranks(Job& job, const std::string& place, Throttle& throttle) {
  std::unique_ptr<Store> store;
  job.world().collective_try(
      [&] { store = open_store(place, throttle, job.options().communicator.timeout); });
  return store;
}

/// Waits for at most one heartbeat.
bool is_ready(ThreadPool& pool, std::size_t tasks, std::exception_ptr& failure) try {
  return pool.wait_for(tasks, heartbeat);
} catch (const std::exception&) {
  failure = std::current_exception();
  return false;
}

}  // namespace

StorageContext::StorageContext(Job& job, const IoOptions& options)
    : job_{job},
      options_{options},
      data_{open_on_all_ranks(job, options.place, throttle_)},
      scratch_{options.scratch ? open_on_all_ranks(job, *options.scratch, throttle_) : nullptr},
      beside_data_{*data_} {
  if (scratch_) in_scratch_.emplace(*scratch_);
  unsigned run = std::random_device{}();
  job.world().broadcast(std::span{&run, 1});
  temporary_prefix_ = fmt::format("{}tmp-{:08x}/{}-", own_prefix, run, job.world().rank());
}

void StorageContext::slow_down(std::optional<double> bandwidth) {
  if (bandwidth) *bandwidth /= job_.world().size();
  throttle_.set({options_.first_byte, bandwidth});
}

StoreTraffic StorageContext::traffic() const {
  const StoreTraffic own = throttle_.traffic();
  std::array sums{static_cast<double>(own.requests), static_cast<double>(own.bytes),
                  static_cast<double>(own.retries)};
  job_.world().sum_over_ranks(sums);
  return {static_cast<std::size_t>(sums[0]), static_cast<std::size_t>(sums[1]),
          static_cast<std::size_t>(sums[2])};
}

Seconds StorageContext::run(Tasks tasks, std::string_view label, int threads) {
  job_.world().barrier();
  ThreadPool pool{threads > 0 ? threads : options_.readers, std::move(tasks)};
  await(pool, pool.count(), label);
  return Seconds{job_.world().max_over_ranks(pool.elapsed().count())};
}

Seconds StorageContext::run_on_each_rank(const std::function<void()>& action,
                                         std::string_view label) {
  return run({1, [&](std::size_t /*only*/, IoBuffer& /*unused*/) { action(); }}, label);
}

Seconds StorageContext::run_on_first_rank(const std::function<void()>& action,
                                          std::string_view label) {
  return run_on_each_rank(
      job_.world().rank() == 0 ? action : [] {}, label);
}

void StorageContext::await(ThreadPool& pool, std::size_t tasks, std::string_view label) {
  const comm::World& world = job_.world();
  const Seconds timeout = job_.options().communicator.timeout;
  auto last_progress = Clock::now();
  for (std::size_t progress = 0;;) {
    std::exception_ptr failure;
    const bool ready = is_ready(pool, tasks, failure);
    const auto now = Clock::now();
    const std::size_t moved = pool.done() + throttle_.traffic().requests;
    if (std::exchange(progress, moved) != moved || ready) last_progress = now;
    const bool stalled = timeout.count() > 0 && now - last_progress > timeout;

    std::array<double, 4> status{ready ? 0.0 : 1.0, failure ? 1.0 : 0.0,
                                 static_cast<double>(Watchdog::signal_received()),
                                 stalled ? world.rank() + 1.0 : 0.0};
    world.max_over_ranks(status);
    const auto [unready, failed, signal, stalled_rank] = status;
    if (failed > 0)
      world.collective_try([&] {
        if (failure) std::rethrow_exception(failure);
      });
    if (signal > 0) throw Interrupted{static_cast<int>(signal)};
    // A thread that hangs in the kernel cannot be joined, so nothing is unwound.
    if (stalled_rank > 0) {
      job_.abandon({fmt::format("rank {} waited {} for storage while {}", stalled_rank - 1,
                                format_time(timeout), label),
                    -1});
    }
    if (unready == 0) return;
    if (job_.progress().due())
      job_.progress().show(fmt::format("{}: {}%", label,
                                       100 * pool.done() / std::max<std::size_t>(pool.count(), 1)));
  }
}

std::string StorageContext::remove_temporaries() {
  full_speed();
  std::string left;
  for (Temporaries* temporaries : {&beside_data_, in_scratch_ ? &*in_scratch_ : nullptr}) {
    if (!temporaries) continue;
    // This avoids run(), which a signal or another rank's failure would stop.
    ThreadPool pool{removing_threads, temporaries->remove_tasks()};
    for (bool busy = true; job_.world().max_over_ranks(busy ? 1 : 0) > 0;) {
      try {
        busy = busy && !pool.wait_for(pool.count(), heartbeat);
      } catch (const Error&) {
        busy = false;
        left =
            "temporary objects are left under " + temporaries->store().name(temporaries->folder());
      }
    }
  }
  return job_.world().first_nonempty(left);
}

}  // namespace gradex::measure
