#pragma once

#include "core/names.hpp"
#include "storage/data_set.hpp"

namespace gradex {

enum class Fetching {
  single,   ///< A request for each sample.
  compose,  ///< The store joins a group into a temporary object, which is read and removed.
  packed,   ///< Groups were joined ahead of time.
};
inline constexpr EnumNames<Fetching, 3> fetching_names{"method", {"single", "compose", "packed"}};

/// Past this, the first byte no longer matters, and a sample goes alone.
inline constexpr std::size_t most_group_bytes = 16 * MiB;

/// A shard cut into the groups of samples that are fetched together.
class Requests {
 public:
  /// Temporary objects get keys that start with `prefix`. `single` needs none.
  Requests(const Store& data, const Shard& shard, Fetching fetching, Temporaries* temporaries,
           std::string prefix);

  const Shard& shard() const { return shard_; }
  std::span<const ElementRange> groups() const { return groups_; }

  /// What `packed` must do first.
  Chores packing() const;
  std::size_t packed_bytes() const;

  /// The group's samples end to end, unchecked.
  Bytes fetch(std::size_t group, IoBuffer& buffer) const;
  /// Splits them, checks each, and returns the sum of their fingerprints.
  std::uint64_t check(std::size_t group, Bytes bytes) const;

 private:
  std::string pack_key(std::size_t group) const;

  const Store& data_;
  const Shard& shard_;
  Fetching fetching_;
  Temporaries* temporaries_;
  std::string prefix_;
  std::vector<ElementRange> groups_;
  mutable std::atomic<std::size_t> composed_ = 0;
};

/// Short enough that the sum over a data set is exact as a double.
inline std::uint64_t fingerprint_of(std::uint64_t checksum) { return checksum >> 40; }

/// Tries the call on an object of its own, since other stores may take it for a plain write.
bool can_compose(const Store& data, Temporaries& temporaries, const std::string& prefix);

}  // namespace gradex
