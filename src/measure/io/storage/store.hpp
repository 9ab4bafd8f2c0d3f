#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/io/storage/buffer.hpp"
#include "measure/io/storage/throttle.hpp"

namespace gradex::measure {

/// Everything that gradex writes lies under this prefix of a folder or URL.
inline constexpr std::string_view own_prefix = "gradex-io/";
/// These are the limits of Cloud Storage. S3 has the same page size.
inline constexpr std::size_t keys_per_page = 1000;
inline constexpr std::size_t max_composed = 32;

struct Object {
  std::string key;
  std::size_t bytes = 0;

  friend bool operator==(const Object&, const Object&) = default;
};

/// The keys in the interval (after, last].
struct KeyRange {
  std::string after;
  std::optional<std::string> last;
  std::string token;  ///< The store's continuation token for `after`, if it gave one.
};

struct Page {
  std::vector<Object> objects;  ///< Sorted in byte order. They may run past the range's end.
  bool more = false;            ///< True if the store has later keys, even outside the range.
  std::string token;
};

/// Fetches the pages of one listing. It is thread-safe.
using Pager = std::function<Page(const KeyRange&)>;

enum class Durability { eventual, immediate };

/// The objects in a folder or a bucket. All methods are thread-safe. A failure throws an Error that
/// names the object.
class Store {
 public:
  Store(std::string place, Throttle& throttle) : place_{std::move(place)}, throttle_{throttle} {}
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  /// Returns the path or URL of a key.
  std::string name(std::string_view key = {}) const;
  virtual std::string_view kind() const = 0;
  /// Says how reads avoid this host's page cache: "bypassed", "dropped", "in-memory" if the file
  /// system lives in memory, or "none" if no page cache is involved.
  virtual std::string_view page_cache() const = 0;
  virtual std::optional<std::size_t> free_bytes() const { return std::nullopt; }

  Pager pager(const std::string& prefix) const;
  /// Throws if the object's size differs from `object.bytes`.
  Bytes read(const Object& object, IoBuffer& buffer) const;

  // The methods that modify the store throw if the key is outside own_prefix.
  /// With Durability::immediate, the object is replaced atomically and is on stable storage.
  void write(const std::string& key, Bytes bytes, Durability durability = Durability::eventual);
  /// Makes all earlier writes durable.
  virtual void flush() {}
  /// It is not an error if the object is missing.
  void remove(const std::string& key);

  /// Stores that return the same non-empty name can compose each other's objects.
  virtual std::string bucket() const { return {}; }
  /// Calls Cloud Storage's compose, which concatenates `sources` of `from` into `target`.
  void compose(const std::string& target, const Store& from, std::span<const Object> sources);

 private:
  virtual Pager open_listing(const std::string& prefix) const = 0;
  /// Returns the object's size, or any number above `room.size()` if the object does not fit.
  virtual std::size_t get(const std::string& key, std::span<std::byte> room) const = 0;
  virtual void put(const std::string& key, Bytes bytes, Durability durability) = 0;
  virtual void erase(const std::string& key) = 0;
  virtual void join(const std::string& target, const Store& from, std::span<const Object> sources);

  void require_own(const std::string& key) const;

  std::string place_;
  Throttle& throttle_;
};

bool is_url(std::string_view place);
/// Validates a path or URL as open_store() does, but without opening it. The message never quotes a
/// bad URL, because it may contain a secret.
void check_place(const std::string& place);
/// Returns whether a path or URL is `folder` or lies inside it. Buckets with the same name count as
/// the same bucket, because a server may have several host names.
bool lies_within(const std::string& place, const std::string& folder);
/// `place` is a folder or a URL. A request fails if it makes no progress for `stall`.
std::unique_ptr<Store> open_store(const std::string& place, Throttle& throttle, Seconds stall);

std::optional<Object> find_object(const Store& store, const std::string& key);

}  // namespace gradex::measure
