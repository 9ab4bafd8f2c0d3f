#pragma once

#include <map>

#include "measure/io/input_data.hpp"
#include "measure/io/storage/data_loader.hpp"
#include "measure/io/trainer.hpp"

namespace gradex::measure {

/// A rank's share of the cache.
std::size_t cache_bytes_for(const CacheSize& cache, const InputData& data, int ranks);

/// Times training steps whose samples are read by one strategy. Every call is collective.
class ReadBench {
 public:
  /// Chooses a fetch method that the store supports, and packs the samples if that needs it.
  ReadBench(StorageContext& context, const InputData& data, Trainer& trainer, IoStrategy strategy);

  /// Fills in the figures of `row`.
  void measure(const CacheSize& cache_size, std::optional<double> bandwidth, int batch,
               records::IoResult& row);

 private:
  struct Packing {
    Seconds time;
    std::size_t requests;
    std::size_t bytes;
  };
  struct ReadOnlyRate {
    double samples_per_s;
    double cpu_share;  ///< The highest CPU utilization of any rank.
  };
  struct Steps {
    std::vector<double> whole_us;  ///< The times of the steps with a full batch.
    Seconds total{};
    Seconds compute{};
    Seconds waiting{};
    double samples = 0;
  };

  FetchMethod fetch_method_for(IoStrategy strategy);
  const ReadOnlyRate& measure_read_only(std::optional<double> bandwidth);
  int epochs_for(int batch, Seconds step) const;
  Steps train(const SampleCache& cache, int batch, int epochs);
  void require_each_sample_once(const DataLoader& loader) const;
  std::size_t largest_shard() const;
  std::uint64_t next_seed();

  StorageContext& context_;
  const IoOptions& options_;
  comm::World& world_;
  const InputData& data_;
  Trainer& trainer_;
  FetchMethod fetch_method_;
  RequestGroups requests_;
  std::optional<Packing> packing_;
  std::map<std::optional<double>, ReadOnlyRate> read_only_;
  std::uint64_t seeds_used_ = 0;
};

}  // namespace gradex::measure
