#pragma once

#include "core/names.hpp"
#include "measure/io/storage/data_set.hpp"

namespace gradex::measure {

enum class FetchMethod {
  single,   ///< Each sample is read with its own request.
  compose,  ///< The store joins a group into a temporary object, which is read and removed.
  packed,   ///< Groups are joined into objects before the timed run.
};
inline constexpr EnumNames<FetchMethod, 3> fetching_names{"method",
                                                          {"single", "compose", "packed"}};

/// Above this size a request's latency is negligible, so groups grow no larger.
inline constexpr std::size_t max_group_bytes = 16 * MiB;

/// A shard divided into groups of samples that are fetched together.
class RequestGroups {
 public:
  /// The keys of temporary objects start with `prefix`. For `single`, `temporaries` may be null.
  RequestGroups(const Store& data, const Shard& shard, FetchMethod fetching,
                Temporaries* temporaries, std::string prefix);

  const Shard& shard() const { return shard_; }
  std::span<const ElementRange> groups() const { return groups_; }

  /// Returns the tasks that write the packs. For other methods than `packed`, there are none.
  Tasks pack_tasks() const;
  std::size_t packed_bytes() const;

  /// Returns the group's samples concatenated, without verifying them.
  Bytes fetch(std::size_t group, IoBuffer& buffer) const;
  /// Verifies each sample of a fetched group, and returns the sum of their fingerprints.
  std::uint64_t check(std::size_t group, Bytes bytes) const;

 private:
  std::string pack_key(std::size_t group) const;

  const Store& data_;
  const Shard& shard_;
  FetchMethod fetching_;
  Temporaries* temporaries_;
  std::string prefix_;
  std::vector<ElementRange> groups_;
  mutable std::atomic<std::size_t> composed_ = 0;
};

/// A fingerprint has 24 bits, so that the sum over a data set is exact in a double.
inline std::uint64_t fingerprint_of(std::uint64_t checksum) { return checksum >> 40; }

/// Tests compose on temporary objects, because some stores treat the request as a plain write.
bool can_compose(const Store& data, Temporaries& temporaries, const std::string& prefix);

}  // namespace gradex::measure
