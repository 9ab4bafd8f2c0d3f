#pragma once

#include "measure/io/storage/data_set.hpp"

namespace gradex::measure {

/// The state of all ranks, stored in parts. Saves alternate between two slots. A manifest names the
/// complete slot and is replaced last and atomically, so an interrupted save loses nothing.
struct Checkpoint {
  std::uint64_t generation = 0;
  std::size_t ranks = 0;
  std::size_t bytes_per_rank = 0;
  std::vector<std::uint64_t> checksums;  ///< One for each part, ordered by rank.

  static std::string folder();
  /// Returns the latest complete checkpoint, if there is one.
  static std::optional<Checkpoint> find(const Store& store);

  std::size_t parts_per_rank() const;
  /// `index` counts the parts of all ranks, starting with those of rank 0.
  Object part(std::size_t index) const;

  /// Returns tasks that write a rank's state durably, and put its parts' checksums in `sums`.
  Tasks save_tasks(int rank, Bytes state, std::vector<std::uint64_t>& sums,
                   Temporaries& written) const;
  /// Writes the manifest. Call it once every rank has saved and `checksums` is complete.
  void commit(Store& store) const;
  /// Returns tasks that read and verify the parts, and copy them to `state` unless it is empty.
  Tasks load_tasks(const Store& store, ElementRange parts, std::span<std::byte> state) const;
};

}  // namespace gradex::measure
