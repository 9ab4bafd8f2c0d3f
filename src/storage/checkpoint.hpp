#pragma once

#include "storage/data_set.hpp"

namespace gradex {

/// The state of all ranks, in parts. Saves alternate between two slots, and a small object names
/// the whole one. That is replaced last and at once, so an interrupted save harms nothing.
struct Checkpoint {
  std::uint64_t generation = 0;
  std::size_t ranks = 0;
  std::size_t bytes_per_rank = 0;
  std::vector<std::uint64_t> checksums;  ///< Of each rank's parts in turn.

  static std::string folder();
  /// The latest whole one, if any was saved.
  static std::optional<Checkpoint> find(const Store& store);

  std::size_t parts_per_rank() const;
  /// Its parts are numbered through all ranks.
  Object part(std::size_t index) const;

  /// Writes a rank's state durably, and gives the checksums of its parts.
  Chores saving(int rank, Bytes state, std::vector<std::uint64_t>& sums,
                Temporaries& written) const;
  /// Once every rank has saved, and the checksums are in.
  void commit(Store& store) const;
  /// Reads and checks the parts, and copies them to `state` unless that is empty.
  Chores loading(const Store& store, ElementRange parts, std::span<std::byte> state) const;
};

}  // namespace gradex
