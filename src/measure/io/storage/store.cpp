#include "measure/io/storage/store.hpp"

#include <filesystem>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "measure/io/storage/folder.hpp"
#include "measure/io/storage/s3/bucket.hpp"

namespace gradex::measure {

std::string Store::name(std::string_view key) const {
  return place_ + (key.empty() || place_.ends_with('/') ? "" : "/") + std::string{key};
}

Pager Store::pager(const std::string& prefix) const {
  return [this, pages = open_listing(prefix)](const KeyRange& range) {
    const auto first_byte = throttle_.begin();
    Page page = pages(range);
    throttle_.end(first_byte, 0);
    return page;
  };
}

Bytes Store::read(const Object& object, IoBuffer& buffer) const {
  const std::span<std::byte> room = buffer.reserve(object.bytes + 1);
  const auto first_byte = throttle_.begin();
  const std::size_t bytes = get(object.key, room);
  if (bytes != object.bytes) {
    fail<Error>("{} is corrupt or has changed: it has {} bytes, and should have {}",
                name(object.key), bytes > object.bytes ? "more" : with_thousands(bytes),
                with_thousands(object.bytes));
  }
  throttle_.end(first_byte, bytes);
  return room.first(bytes);
}

void Store::write(const std::string& key, Bytes bytes, Durability durability) {
  require_own(key);
  const auto first_byte = throttle_.begin();
  put(key, bytes, durability);
  throttle_.end(first_byte, bytes.size());
}

void Store::remove(const std::string& key) {
  require_own(key);
  const auto first_byte = throttle_.begin();
  erase(key);
  throttle_.end(first_byte, 0);
}

void Store::compose(const std::string& target, const Store& from, std::span<const Object> sources) {
  require_own(target);
  const auto first_byte = throttle_.begin();
  join(target, from, sources);
  throttle_.end(first_byte, 0);
}

void Store::join(const std::string& /*target*/, const Store& /*from*/,
                 std::span<const Object> /*sources*/) {
  fail<Error>("{} does not support compose", name());
}

void Store::require_own(const std::string& key) const {
  if (!key.starts_with(own_prefix) || key.find("..") != npos)
    fail<Error>("refusing to change {}, which is outside {}", name(key), own_prefix);
}

bool is_url(std::string_view place) { return place.find("://") != npos; }

namespace {

/// Returns one spelling for all equivalent paths or URLs, ending in a slash.
std::string canonical_place(const std::string& place) {
  if (!is_url(place)) {
    std::error_code unreadable;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(place), unreadable) / "";
  }
#ifdef GRADEX_HAS_S3
  const BucketAddress address = locate_bucket(place);
  return fmt::format("s3://{}/{}", address.bucket, address.prefix);
#else
  fail("this build cannot read object stores; install libcurl and pugixml, and rebuild");
#endif
}

}  // namespace

void check_place(const std::string& place) {
  const std::filesystem::path parent =
      std::filesystem::path{canonical_place(place)}.parent_path().parent_path();
  std::error_code unreadable;
  if (!is_url(place) && !parent.empty() && !std::filesystem::exists(parent, unreadable))
    fail("its parent folder {} does not exist", parent.string());
}

bool lies_within(const std::string& place, const std::string& folder) {
  return canonical_place(place).starts_with(canonical_place(folder));
}

std::unique_ptr<Store> open_store(const std::string& place, Throttle& throttle,
                                  [[maybe_unused]] Seconds stall) {
  check_place(place);
#ifdef GRADEX_HAS_S3
  if (is_url(place)) return open_bucket(place, throttle, stall);
#endif
  return open_folder(place, throttle);
}

std::optional<Object> find_object(const Store& store, const std::string& key) {
  const Page page = store.pager(key)({});
  if (page.objects.empty() || page.objects.front().key != key) return std::nullopt;
  return page.objects.front();
}

}  // namespace gradex::measure
