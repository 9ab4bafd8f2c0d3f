#pragma once

#include <array>

#include "core/ranges.hpp"
#include "measure/io/storage/temporaries.hpp"

namespace gradex::measure {

/// One of MLPerf Storage's training workloads.
struct DataWorkload {
  std::string_view name;
  std::size_t sample_bytes;
  int batch;
  Seconds a100_step;
  Seconds h100_step;
  double passing_utilization;
  std::size_t samples_per_rank;  ///< The default, which is enough for a few steps.
  std::string_view model;        ///< Empty if gradex has no such model built in.
};

inline constexpr std::array<DataWorkload, 3> data_workloads{{
    {"resnet50", 114'660, 400, Seconds{0.435}, Seconds{0.224}, 0.9, 1000, "resnet50"},
    {"unet3d", 146'600'628, 7, Seconds{0.636}, Seconds{0.323}, 0.9, 14, ""},
    {"cosmoflow", 2'828'486, 1, Seconds{0.00551}, Seconds{0.0035}, 0.7, 48, ""},
}};

/// The samples that one rank reads in every epoch.
struct Shard {
  std::vector<Object> objects;
  std::vector<std::uint64_t> checksums;

  std::size_t size() const { return objects.size(); }
  std::size_t bytes(ElementRange range) const;
  /// Verifies a sample and returns its checksum. `source` names the data in an error message.
  std::uint64_t check(std::size_t sample, Bytes bytes,
                      const std::function<std::string()>& source) const;

  /// Returns tasks that read each sample and record its checksum.
  Tasks checksum_tasks(const Store& store);
};

/// A generated data set, which is fully determined by these three numbers and has its own folder.
struct SyntheticDataSet {
  std::size_t samples;
  std::size_t sample_bytes;
  std::uint64_t seed;

  static std::string common_prefix();
  std::string folder() const;
  std::string samples_prefix() const { return folder() + "samples/"; }
  Object sample(std::size_t index) const;
  /// Returns the object that holds every sample's checksum. It is written last.
  Object checksums() const;

  /// Returns the samples in `range`, without their checksums.
  Shard shard(ElementRange range) const;
  /// Returns tasks that write the shard's samples and fill in its checksums.
  Tasks generate_tasks(ElementRange range, Shard& shard, Temporaries& written) const;
};

/// Each checksum is stored as 8 little-endian bytes.
std::string encode_checksums(std::span<const std::uint64_t> checksums);
std::vector<std::uint64_t> decode_checksums(std::string_view text);

/// Returns whether a user's file is a sample: it is not empty, hidden or written by gradex.
bool is_sample(const Object& object);

}  // namespace gradex::measure
