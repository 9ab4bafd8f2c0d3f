#pragma once

#include <deque>
#include <map>

#include "storage/crew.hpp"
#include "storage/key_ranges.hpp"

namespace gradex {

inline constexpr std::size_t most_objects = 20'000'000;

/// Lists by work stealing: after a full page, a worker hands the upper parts of its range of keys
/// to those that are idle. One worker lists page by page, and alone bears a store that keeps no
/// order.
class Listing {
 public:
  Listing(const Store& store, const std::string& prefix, int workers)
      : name_{store.name(prefix)},
        pager_{store.pager(prefix)},
        workers_(workers),
        cutter_{prefix.size()} {}

  /// For a crew of `workers` threads.
  Chores chores();
  /// In order, once the chores are done.
  std::vector<Object> take_objects();

 private:
  void work();
  /// Whether the range has more; it is then what this worker keeps of it.
  bool absorb(KeyRange& range, Page page);

  std::string name_;
  Pager pager_;
  std::size_t workers_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  RangeCutter cutter_;
  std::deque<KeyRange> unclaimed_{KeyRange{}};
  std::size_t open_ranges_ = 1;  ///< Unclaimed or being listed.
  std::size_t found_ = 0;
  std::map<std::string, std::vector<Object>> pages_;  ///< By what they follow.
};

}  // namespace gradex
