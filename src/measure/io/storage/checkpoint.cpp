#include "measure/io/storage/checkpoint.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace gradex::measure {
namespace {

constexpr std::size_t part_bytes = 8 * MiB;
/// A manifest holds the generation, ranks and bytes per rank, each part's checksum, and its own.
constexpr std::size_t header_words = 3;
constexpr std::size_t max_manifest_bytes = 256 * MiB;

std::string manifest_key() { return Checkpoint::folder() + "latest"; }

}  // namespace

std::string Checkpoint::folder() { return fmt::format("{}checkpoint/", own_prefix); }

std::optional<Checkpoint> Checkpoint::find(const Store& store) {
  const std::optional<Object> manifest = find_object(store, manifest_key());
  if (!manifest) return std::nullopt;
  IoBuffer buffer;
  const Bytes bytes =
      manifest->bytes > max_manifest_bytes ? Bytes{} : store.read(*manifest, buffer);
  const std::vector<std::uint64_t> words = decode_checksums(as_text(bytes));
  if (words.size() <= header_words ||
      words.back() != checksum_of(bytes.first(bytes.size() - sizeof(std::uint64_t))))
    fail<Error>("{} is corrupt; remove it to start afresh", store.name(manifest->key));
  return Checkpoint{words[0], words[1], words[2], {words.begin() + header_words, words.end() - 1}};
}

std::size_t Checkpoint::parts_per_rank() const { return ceil_div(bytes_per_rank, part_bytes); }

Object Checkpoint::part(std::size_t index) const {
  const std::size_t own = index % parts_per_rank();
  return {fmt::format("{}slot-{}/rank-{}-part-{}", folder(), generation % 2,
                      index / parts_per_rank(), own),
          ElementRange{0, bytes_per_rank}.piece(own, part_bytes).count};
}

Tasks Checkpoint::save_tasks(int rank, Bytes state, std::vector<std::uint64_t>& sums,
                             Temporaries& written) const {
  sums.resize(parts_per_rank());
  return {sums.size(), [this, rank, state, &sums, &written](std::size_t own, IoBuffer& /*unused*/) {
            const Object object = part(rank * parts_per_rank() + own);
            const Bytes bytes = state.subspan(own * part_bytes, object.bytes);
            sums[own] = checksum_of(bytes);
            written.store().write(written.add(object.key), bytes, Durability::immediate);
          }};
}

void Checkpoint::commit(Store& store) const {
  std::string text =
      encode_checksums(std::array<std::uint64_t, header_words>{generation, ranks, bytes_per_rank}) +
      encode_checksums(checksums);
  text += encode_checksums(std::array{checksum_of(as_bytes(text))});
  store.write(manifest_key(), as_bytes(text), Durability::immediate);
}

Tasks Checkpoint::load_tasks(const Store& store, ElementRange parts,
                             std::span<std::byte> state) const {
  return {parts.count, [this, &store, parts, state](std::size_t i, IoBuffer& buffer) {
            const Object object = part(parts.first + i);
            const Bytes bytes = store.read(object, buffer);
            if (checksum_of(bytes) != checksums.at(parts.first + i)) {
              fail<Error>("{} is corrupt; remove {} to start afresh", store.name(object.key),
                          store.name(folder()));
            }
            if (!state.empty()) std::copy(bytes.begin(), bytes.end(), &state[i * part_bytes]);
          }};
}

}  // namespace gradex::measure
