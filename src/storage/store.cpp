#include "storage/store.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "storage/folder.hpp"
#include "storage/s3/bucket.hpp"

namespace gradex {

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
  const std::span<std::byte> room = buffer.room_for(object.bytes + 1);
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
  fail<Error>("{} has no compose call", name());
}

void Store::require_own(const std::string& key) const {
  if (!key.starts_with(own_prefix) || key.find("..") != npos)
    fail<Error>("{} is not gradex's own, and is left as it is", name(key));
}

bool is_url(std::string_view place) { return place.find("://") != npos; }

#ifdef GRADEX_HAS_S3

void check_place(const std::string& place) {
  if (is_url(place)) locate_bucket(place);
}

std::unique_ptr<Store> open_store(const std::string& place, Throttle& throttle, Seconds stall) {
  return is_url(place) ? open_bucket(place, throttle, stall) : open_folder(place, throttle);
}

#else

void check_place(const std::string& place) {
  if (is_url(place))
    fail("this gradex reads folders only; install libcurl and pugixml, and build it again");
}

std::unique_ptr<Store> open_store(const std::string& place, Throttle& throttle, Seconds /*stall*/) {
  check_place(place);
  return open_folder(place, throttle);
}

#endif

std::optional<Object> find_object(const Store& store, const std::string& key) {
  const Page page = store.pager(key)({});
  if (page.objects.empty() || page.objects.front().key != key) return std::nullopt;
  return page.objects.front();
}

}  // namespace gradex
