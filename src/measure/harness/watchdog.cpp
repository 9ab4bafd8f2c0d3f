#include "measure/harness/watchdog.hpp"

#include <semaphore.h>

#include <array>
#include <csignal>
#include <ctime>

namespace gradex::measure {
namespace {

constexpr std::array stop_signals{SIGTERM, SIGINT, SIGUSR1};
constexpr Seconds time_to_answer{0.3};
constexpr Seconds time_to_leave{20};

std::atomic<int> received = 0;
sem_t wake_up;

extern "C" void note_signal(int signal) {
  received = signal;
  sem_post(&wake_up);
}

void sleep_up_to(Seconds time) {
  timespec until{};
  clock_gettime(CLOCK_REALTIME, &until);
  const auto nanoseconds = until.tv_nsec + static_cast<long long>(time.count() * 1e9);
  until.tv_sec += nanoseconds / 1'000'000'000;
  until.tv_nsec = nanoseconds % 1'000'000'000;
  sem_timedwait(&wake_up, &until);
}

}  // namespace

Watchdog::Watchdog(Seconds limit, Actions actions) : limit_{limit}, actions_{std::move(actions)} {
  sem_init(&wake_up, 0, 0);
  for (const int signal : stop_signals) std::signal(signal, note_signal);
  thread_ = std::thread{[this] { watch(); }};
}

Watchdog::~Watchdog() {
  closing_ = true;
  sem_post(&wake_up);
  thread_.join();
}

int Watchdog::signal_received() { return received; }

void Watchdog::watch() {
  unsigned call = 0;
  auto call_seen = Clock::now();
  while (!closing_ && received == 0) {
    sleep_up_to(Seconds{0.5});
    if (call != calls_) {
      call = calls_;
      call_seen = Clock::now();
    } else if (call % 2 == 1 && limit_.count() > 0 && Clock::now() - call_seen > limit_) {
      actions_.call_overdue();
    }
  }

  const auto closes_within = [this](Seconds time) {
    const auto deadline = Clock::now() + time;
    while (!closing_ && Clock::now() < deadline) sleep_up_to(deadline - Clock::now());
    return closing_.load();
  };
  if (closes_within(time_to_answer)) return;
  actions_.signal_unanswered(received);
  if (!closes_within(time_to_leave)) std::_Exit(1);
}

std::string signal_name(int signal) {
  if (signal == SIGINT) return "SIGINT";
  return signal == SIGTERM ? "SIGTERM" : "SIGUSR1";
}

}  // namespace gradex::measure
