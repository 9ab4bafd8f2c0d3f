#pragma once

#include <set>

#include "storage/crew.hpp"
#include "storage/store.hpp"

namespace gradex {

/// The objects that this process has written and must not leave behind. Nothing else is ever
/// removed. Any thread may call it.
class Temporaries {
 public:
  explicit Temporaries(Store& store) : store_{store} {}

  Store& store() const { return store_; }

  /// Before the object is written, so that one whose writing failed half-way goes too.
  const std::string& add(const std::string& key);
  void remove(const std::string& key);
  /// They have become something that lasts.
  void keep_all();

  /// Removes each that there is now.
  Chores removal();
  /// Where the first that is left lies.
  std::string folder() const;

 private:
  Store& store_;
  mutable std::mutex mutex_;
  std::set<std::string> keys_;
};

}  // namespace gradex
