#include "workload/size_sweep.hpp"

#include "comm/reduce/data_type.hpp"
#include "core/errors.hpp"

namespace gradex::workload {

std::vector<std::size_t> SizeSweep::usable_sizes(int ranks) const {
  const std::size_t unit = comm::size_of(type) * (comm::has_block_per_rank(collective) ? ranks : 1);
  std::vector<std::size_t> usable;
  for (const std::size_t asked : sizes) {
    const std::size_t size = asked / unit * unit;
    if ((size > 0 || asked == 0) && (usable.empty() || size != usable.back()))
      usable.push_back(size);
  }
  if (usable.empty()) {
    fail("the smallest {} of {} here is {} bytes; raise -e", comm::collective_names[collective],
         comm::data_type_names[type], unit);
  }
  return usable;
}

}  // namespace gradex::workload
