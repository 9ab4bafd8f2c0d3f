#include "workload/stragglers.hpp"

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace gradex::workload {

std::vector<int> Stragglers::among(int workers) const {
  if (count > workers) {
    fail<Unsupported>("{} are too many for {}; lower --stragglers", counted(count, "straggler"),
                      counted(workers, "worker"));
  }
  std::vector<int> chosen(workers);
  std::iota(chosen.begin(), chosen.end(), 0);
  Random{seed}.shuffle(chosen);
  chosen.resize(count);
  std::sort(chosen.begin(), chosen.end());
  return chosen;
}

Pace::Pace(const Stragglers& stragglers, int worker, int workers)
    : stragglers_{stragglers},
      worker_{worker},
      straggles_{std::ranges::count(stragglers.among(workers), worker) > 0} {}

double Pace::in_step(std::uint64_t step) const {
  if (!straggles_) return 1;
  Random random{mix64(mix64(stragglers_.seed) + worker_) + step};
  return random.fraction() < stragglers_.chance ? stragglers_.slowdown : 1;
}

}  // namespace gradex::workload
