#include "measure/io/storage/request_groups.hpp"

#include "core/errors.hpp"

namespace gradex::measure {

RequestGroups::RequestGroups(const Store& data, const Shard& shard, FetchMethod fetching,
                             Temporaries* temporaries, std::string prefix)
    : data_{data},
      shard_{shard},
      fetching_{fetching},
      temporaries_{temporaries},
      prefix_{std::move(prefix)} {
  const std::size_t most = fetching == FetchMethod::single ? 1 : max_composed;
  std::size_t bytes = 0;
  for (std::size_t sample = 0; sample < shard.size(); ++sample) {
    bytes += shard.objects[sample].bytes;
    if (groups_.empty() || groups_.back().count == most || bytes > max_group_bytes) {
      groups_.push_back({sample, 0});
      bytes = shard.objects[sample].bytes;
    }
    ++groups_.back().count;
  }
}

std::string RequestGroups::pack_key(std::size_t group) const {
  return fmt::format("{}pack-{}", prefix_, group);
}

Tasks RequestGroups::pack_tasks() const {
  return {fetching_ == FetchMethod::packed ? groups_.size() : 0,
          [this](std::size_t group, IoBuffer& buffer) {
            const ElementRange samples = groups_[group];
            if (samples.count == 1) return;
            std::string pack;
            pack.reserve(shard_.bytes(samples));
            for (std::size_t i = samples.first; i < samples.end(); ++i) {
              const Bytes bytes = data_.read(shard_.objects[i], buffer);
              shard_.check(i, bytes, [&] { return data_.name(shard_.objects[i].key); });
              pack += as_text(bytes);
            }
            temporaries_->store().write(temporaries_->add(pack_key(group)), as_bytes(pack));
          }};
}

std::size_t RequestGroups::packed_bytes() const {
  std::size_t bytes = 0;
  for (const ElementRange group : groups_) bytes += group.count > 1 ? shard_.bytes(group) : 0;
  return bytes;
}

Bytes RequestGroups::fetch(std::size_t group, IoBuffer& buffer) const {
  const ElementRange samples = groups_[group];
  if (samples.count == 1) return data_.read(shard_.objects[samples.first], buffer);
  Store& scratch = temporaries_->store();
  const std::size_t length = shard_.bytes(samples);
  if (fetching_ == FetchMethod::packed) return scratch.read({pack_key(group), length}, buffer);

  const std::string key = fmt::format("{}composed-{}", prefix_, composed_++);
  const auto sources = std::span{shard_.objects}.subspan(samples.first, samples.count);
  Bytes bytes;
  try {
    scratch.compose(temporaries_->add(key), data_, sources);
    bytes = scratch.read({key, length}, buffer);
  } catch (const Error&) {
    // If a missing or damaged sample caused the error, reading each one reports it by name.
    for (const Object& source : sources) data_.read(source, buffer);
    throw;
  }
  temporaries_->remove(key);
  return bytes;
}

std::uint64_t RequestGroups::check(std::size_t group, Bytes bytes) const {
  std::uint64_t sum = 0;
  for (std::size_t i = groups_[group].first; i < groups_[group].end(); ++i) {
    const Object& sample = shard_.objects[i];
    sum += fingerprint_of(shard_.check(i, bytes.first(sample.bytes), [&] {
      const bool is_copy = fetching_ == FetchMethod::packed && groups_[group].count > 1;
      return (is_copy ? "the packed copy of " : "") + data_.name(sample.key);
    }));
    bytes = bytes.subspan(sample.bytes);
  }
  return sum;
}

bool can_compose(const Store& data, Temporaries& temporaries, const std::string& prefix) {
  Store& scratch = temporaries.store();
  if (data.bucket().empty() || data.bucket() != scratch.bucket()) return false;
  const Object half{prefix + "half", 2};
  const Object whole{prefix + "whole", 4};
  scratch.write(temporaries.add(half.key), as_bytes("ok"));
  try {
    IoBuffer buffer;
    scratch.compose(temporaries.add(whole.key), scratch, std::array{half, half});
    return as_text(scratch.read(whole, buffer)) == "okok";
  } catch (const Error&) {
    return false;
  }
}

}  // namespace gradex::measure
