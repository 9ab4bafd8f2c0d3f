#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage/buffer.hpp"
#include "storage/throttle.hpp"

namespace gradex {

/// Everything that gradex writes lies under this prefix of a folder or URL.
inline constexpr std::string_view own_prefix = "gradex-io/";
/// As in Cloud Storage and S3.
inline constexpr std::size_t keys_per_page = 1000;
inline constexpr std::size_t most_composed = 32;

struct Object {
  std::string key;
  std::size_t bytes = 0;

  friend bool operator==(const Object&, const Object&) = default;
};

/// The keys above `after`, up to and with `last`.
struct KeyRange {
  std::string after;
  std::optional<std::string> last;
  std::string token;  ///< The store's own mark of `after`, if it gave one.
};

struct Page {
  std::vector<Object> objects;  ///< In byte order. They may run past the range's end.
  bool more = false;            ///< Whether the store has keys beyond these, in the range or not.
  std::string token;
};

/// Serves the pages of one listing, to any thread.
using Pager = std::function<Page(const KeyRange&)>;

enum class Durability { eventual, at_once };

/// Objects in a folder or a bucket. Any thread may call it. What fails throws Error, naming the
/// object.
class Store {
 public:
  Store(std::string place, Throttle& throttle) : place_{std::move(place)}, throttle_{throttle} {}
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  /// The path or URL of a key.
  std::string name(std::string_view key = {}) const;
  virtual std::string_view kind() const = 0;
  /// How reads are kept from this host's page cache: "bypassed", "dropped", "in-memory" where they
  /// cannot be, or "none" where there is none.
  virtual std::string_view page_cache() const = 0;
  virtual std::optional<std::size_t> free_bytes() const { return std::nullopt; }

  Pager pager(const std::string& prefix) const;
  /// Refuses an object of another size.
  Bytes read(const Object& object, IoBuffer& buffer) const;

  // These refuse a key outside own_prefix.
  /// With `at_once`, the object is replaced whole or not at all, and is on stable storage.
  void write(const std::string& key, Bytes bytes, Durability durability = Durability::eventual);
  /// Makes all earlier writes durable.
  virtual void settle() {}
  /// A missing object is no failure.
  void remove(const std::string& key);

  /// Stores with the same one, unless it is empty, may compose each other's objects.
  virtual std::string bucket() const { return {}; }
  /// Cloud Storage's call: `target` becomes the objects of `from`, end to end.
  void compose(const std::string& target, const Store& from, std::span<const Object> sources);

 private:
  virtual Pager open_listing(const std::string& prefix) const = 0;
  /// Returns the object's size, or any number above the room if it is larger.
  virtual std::size_t get(const std::string& key, std::span<std::byte> room) const = 0;
  virtual void put(const std::string& key, Bytes bytes, Durability durability) = 0;
  virtual void erase(const std::string& key) = 0;
  virtual void join(const std::string& target, const Store& from, std::span<const Object> sources);

  void require_own(const std::string& key) const;

  std::string place_;
  Throttle& throttle_;
};

bool is_url(std::string_view place);
/// Refuses what open_store() would, without touching anything. A bad URL is never quoted, since it
/// may hold a secret.
void check_place(const std::string& place);
/// Whether a path or URL is `folder` or lies in it. A server may have several names, so buckets of
/// one name count as one.
bool lies_within(const std::string& place, const std::string& folder);
/// `place` is a folder or a URL. A request that moves nothing for `stall` fails.
std::unique_ptr<Store> open_store(const std::string& place, Throttle& throttle, Seconds stall);

/// The object with just this key, if there is one.
std::optional<Object> find_object(const Store& store, const std::string& key);

}  // namespace gradex
