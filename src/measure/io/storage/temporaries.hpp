#pragma once

#include <set>

#include "measure/io/storage/store.hpp"
#include "measure/io/storage/thread_pool.hpp"

namespace gradex::measure {

/// Tracks the objects that this process has written and must remove. No other object is ever
/// removed. All methods are thread-safe.
class Temporaries {
 public:
  explicit Temporaries(Store& store) : store_{store} {}

  Store& store() const { return store_; }

  /// Call this before writing the object, so that a partly written object is removed too.
  const std::string& add(const std::string& key);
  void remove(const std::string& key);
  /// Stops tracking the objects, which makes them permanent.
  void keep_all();

  Tasks remove_tasks();
  /// Returns the folder of the first remaining object, or "" if none remains.
  std::string folder() const;

 private:
  Store& store_;
  mutable std::mutex mutex_;
  std::set<std::string> keys_;
};

}  // namespace gradex::measure
