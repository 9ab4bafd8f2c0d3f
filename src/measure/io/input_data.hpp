#pragma once

#include "measure/io/storage_context.hpp"
#include "records/io_result.hpp"

namespace gradex::measure {

/// The data set that a job reads, and this rank's share of it. Every call is collective.
class InputData {
 public:
  /// Inspects the store, and writes nothing.
  explicit InputData(StorageContext& context);

  /// Generates the data or computes its checksums. Only the first call returns a record.
  std::optional<records::DatasetRecord> prepare();

  /// Returns null for the user's own data.
  const SyntheticDataSet* seeded() const { return seeded_ ? &*seeded_ : nullptr; }
  std::size_t samples() const { return samples_; }
  std::size_t bytes() const { return bytes_; }
  const Shard& shard() const { return shard_; }
  /// The sum of all samples' fingerprints.
  double fingerprint() const { return fingerprint_; }

  records::DataLabels labels() const;
  std::string text() const;

 private:
  DataOrigin find_origin();
  void choose_own_samples();
  void generate();
  void load_checksums();

  StorageContext& context_;
  comm::World& world_;
  std::optional<SyntheticDataSet> seeded_;
  bool exists_ = true;
  bool prepared_ = false;
  std::size_t samples_ = 0;
  std::size_t bytes_ = 0;
  ElementRange mine_;
  Shard shard_;
  double fingerprint_ = 0;
};

struct Listed {
  std::vector<Object> objects;  ///< Filled on rank 0 only.
  Seconds time;
};

/// Collective. The first rank lists the data's store.
Listed list_objects(StorageContext& context, const std::string& prefix, int workers);

/// Collective. Fails unless the store has space for `bytes` from every rank.
void require_room(const comm::World& world, const Store& store, std::size_t bytes,
                  std::string_view what, std::string_view remedy);

}  // namespace gradex::measure
