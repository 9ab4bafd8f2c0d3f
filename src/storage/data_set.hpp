#pragma once

#include <array>

#include "core/ranges.hpp"
#include "storage/temporaries.hpp"

namespace gradex {

/// One of MLPerf Storage's training workloads.
struct DataWorkload {
  std::string_view name;
  std::size_t sample_bytes;
  int batch;
  Seconds a100_step;
  Seconds h100_step;
  double passing_utilization;
  std::size_t samples_per_rank;  ///< Unless the user says: a few steps' worth.
  std::string_view model;        ///< Empty where gradex has none.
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
  /// Returns the checksum. `source` names where the bytes came from, and is called if they are
  /// wrong.
  std::uint64_t check(std::size_t sample, Bytes bytes,
                      const std::function<std::string()>& source) const;

  /// Reads each sample to learn its checksum.
  Chores indexing(const Store& store);
};

/// A data set that follows from three numbers. Each has a folder of its own.
struct SeededSet {
  std::size_t samples;
  std::size_t sample_bytes;
  std::uint64_t seed;

  static std::string common_prefix();
  std::string folder() const;
  std::string samples_prefix() const { return folder() + "samples/"; }
  Object sample(std::size_t index) const;
  /// Holds a checksum of each sample, and is written last.
  Object checksums() const;

  /// Without its checksums.
  Shard shard(ElementRange range) const;
  /// Writes the shard, and fills in its checksums.
  Chores generation(ElementRange range, Shard& shard, Temporaries& written) const;
};

/// As 8 bytes each, the lowest first.
std::string encode_checksums(std::span<const std::uint64_t> checksums);
std::vector<std::uint64_t> decode_checksums(std::string_view text);

/// Whether a file in a user's folder is data: it is not empty, hidden, or gradex's.
bool is_sample(const Object& object);

}  // namespace gradex
