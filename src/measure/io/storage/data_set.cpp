#include "measure/io/storage/data_set.hpp"

#include "core/errors.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace gradex::measure {
namespace {

constexpr std::size_t checksum_bytes = 8;
constexpr std::size_t samples_per_folder = 10'000;

}  // namespace

std::size_t Shard::bytes(ElementRange range) const {
  std::size_t total = 0;
  for (std::size_t i = range.first; i < range.end(); ++i) total += objects[i].bytes;
  return total;
}

std::uint64_t Shard::check(std::size_t sample, Bytes bytes,
                           const std::function<std::string()>& source) const {
  const std::uint64_t found = checksum_of(bytes);
  if (found != checksums[sample]) {
    fail<Error>("{} is corrupt: its checksum is {:016x}, and should be {:016x}", source(), found,
                checksums[sample]);
  }
  return found;
}

Tasks Shard::checksum_tasks(const Store& store) {
  checksums.resize(size());
  return {size(), [this, &store](std::size_t sample, IoBuffer& buffer) {
            checksums[sample] = checksum_of(store.read(objects[sample], buffer));
          }};
}

std::string SyntheticDataSet::common_prefix() { return fmt::format("{}data-", own_prefix); }

std::string SyntheticDataSet::folder() const {
  return fmt::format("{}{}x{}-seed{}/", common_prefix(), samples, sample_bytes, seed);
}

Object SyntheticDataSet::sample(std::size_t index) const {
  return {fmt::format("{}{:04}/{:04}", samples_prefix(), index / samples_per_folder,
                      index % samples_per_folder),
          sample_bytes};
}

Object SyntheticDataSet::checksums() const {
  return {folder() + "checksums", samples * checksum_bytes};
}

Shard SyntheticDataSet::shard(ElementRange range) const {
  Shard shard;
  for (std::size_t i = range.first; i < range.end(); ++i) shard.objects.push_back(sample(i));
  return shard;
}

Tasks SyntheticDataSet::generate_tasks(ElementRange range, Shard& shard,
                                       Temporaries& written) const {
  shard.checksums.resize(range.count);
  return {range.count, [*this, range, &shard, &written](std::size_t i, IoBuffer& buffer) {
            const auto bytes = buffer.reserve(sample_bytes).first(sample_bytes);
            fill_seeded(bytes, mix64(seed) + range.first + i);
            shard.checksums[i] = checksum_of(bytes);
            written.store().write(written.add(shard.objects[i].key), bytes);
          }};
}

std::string encode_checksums(std::span<const std::uint64_t> checksums) {
  std::string text;
  for (const std::uint64_t checksum : checksums) {
    for (std::size_t byte = 0; byte < checksum_bytes; ++byte)
      text += static_cast<char>(checksum >> (8 * byte));
  }
  return text;
}

std::vector<std::uint64_t> decode_checksums(std::string_view text) {
  std::vector<std::uint64_t> checksums(text.size() / checksum_bytes);
  for (std::size_t i = 0; i < checksums.size() * checksum_bytes; ++i) {
    checksums[i / checksum_bytes] |= std::uint64_t{static_cast<unsigned char>(text[i])}
                                     << (8 * (i % checksum_bytes));
  }
  return checksums;
}

bool is_sample(const Object& object) {
  const std::string path = "/" + object.key;
  return object.bytes > 0 && path.find("/.") == npos &&
         path.find("/" + std::string{own_prefix}) == npos;
}

}  // namespace gradex::measure
