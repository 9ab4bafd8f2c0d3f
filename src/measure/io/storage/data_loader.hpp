#pragma once

#include <deque>

#include "measure/io/storage/request_groups.hpp"

namespace gradex::measure {

/// Keeps a shard's first groups in memory. It models the page cache, but has a known size and never
/// evicts.
class SampleCache {
 public:
  SampleCache(const RequestGroups& requests, std::size_t capacity_bytes);

  Tasks fill_tasks();
  std::size_t bytes() const { return bytes_; }
  std::optional<Bytes> find(std::size_t group) const;

 private:
  const RequestGroups& requests_;
  std::vector<std::vector<std::byte>> groups_;
  std::size_t bytes_ = 0;
};

/// Reads a rank's input for several epochs back to back, reshuffling the groups for each epoch.
class DataLoader {
 public:
  struct EpochTotals {
    std::atomic<std::uint64_t> samples = 0;
    std::atomic<std::uint64_t> fingerprints = 0;
  };

  DataLoader(const RequestGroups& requests, const SampleCache& cache, int epochs,
             std::uint64_t seed);

  /// Each task fetches a group, verifies its samples, and adds them to the totals of their epoch.
  Tasks tasks();
  /// Returns how many tasks must finish to deliver the first `samples` samples.
  std::size_t tasks_for(std::size_t samples) const;
  const std::deque<EpochTotals>& epochs() const { return epochs_; }

 private:
  const RequestGroups& requests_;
  const SampleCache& cache_;
  std::vector<std::uint32_t> order_;
  std::vector<std::size_t> delivered_before_;
  std::deque<EpochTotals> epochs_;
};

}  // namespace gradex::measure
