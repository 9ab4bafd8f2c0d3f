#include "measure/io/storage/data_loader.hpp"

#include <algorithm>
#include <numeric>

#include "core/random.hpp"

namespace gradex::measure {

SampleCache::SampleCache(const RequestGroups& requests, std::size_t capacity_bytes)
    : requests_{requests} {
  for (const ElementRange group : requests.groups()) {
    const std::size_t length = requests.shard().bytes(group);
    if (bytes_ + length > capacity_bytes) break;
    bytes_ += length;
    groups_.emplace_back();
  }
}

Tasks SampleCache::fill_tasks() {
  return {groups_.size(), [this](std::size_t group, IoBuffer& buffer) {
            const Bytes bytes = requests_.fetch(group, buffer);
            groups_[group].assign(bytes.begin(), bytes.end());
          }};
}

std::optional<Bytes> SampleCache::find(std::size_t group) const {
  return group < groups_.size() ? std::optional<Bytes>{groups_[group]} : std::nullopt;
}

DataLoader::DataLoader(const RequestGroups& requests, const SampleCache& cache, int epochs,
                       std::uint64_t seed)
    : requests_{requests}, cache_{cache}, epochs_(epochs) {
  std::vector<std::uint32_t> groups(requests.groups().size());
  std::iota(groups.begin(), groups.end(), 0);
  Random random{seed};
  std::size_t delivered = 0;
  for (int epoch = 0; epoch < epochs; ++epoch) {
    random.shuffle(groups);
    for (const std::uint32_t group : groups) {
      order_.push_back(group);
      delivered_before_.push_back(
          std::exchange(delivered, delivered + requests.groups()[group].count));
    }
  }
}

Tasks DataLoader::tasks() {
  return {order_.size(), [this](std::size_t task, IoBuffer& buffer) {
            const std::size_t group = order_[task];
            const std::optional<Bytes> cached = cache_.find(group);
            EpochTotals& totals = epochs_[task / requests_.groups().size()];
            totals.fingerprints +=
                requests_.check(group, cached ? *cached : requests_.fetch(group, buffer));
            totals.samples += requests_.groups()[group].count;
          }};
}

std::size_t DataLoader::tasks_for(std::size_t samples) const {
  return std::lower_bound(delivered_before_.begin(), delivered_before_.end(), samples) -
         delivered_before_.begin();
}

}  // namespace gradex::measure
