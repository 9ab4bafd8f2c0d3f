#pragma once

#include <deque>
#include <map>

#include "measure/io/storage/key_ranges.hpp"
#include "measure/io/storage/thread_pool.hpp"

namespace gradex::measure {

inline constexpr std::size_t max_objects = 20'000'000;

/// Lists a store in parallel. After each full page, a worker splits its remaining key range and
/// gives the upper parts to idle workers. That needs a store that lists keys in byte order; a
/// single worker reads page by page and accepts any order.
class Listing {
 public:
  Listing(const Store& store, const std::string& prefix, int workers)
      : name_{store.name(prefix)},
        pager_{store.pager(prefix)},
        workers_(workers),
        cutter_{prefix.size()} {}

  /// Returns one task per worker, for a pool of `workers` threads.
  Tasks tasks();
  /// Returns the objects sorted by key. Call it after the tasks have finished.
  std::vector<Object> take_objects();

 private:
  void work();
  /// Records a page, and narrows `range` to what this worker keeps. Returns whether any remains.
  bool record_page(KeyRange& range, Page page);

  std::string name_;
  Pager pager_;
  std::size_t workers_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  RangeCutter cutter_;
  std::deque<KeyRange> unclaimed_{KeyRange{}};
  std::size_t open_ranges_ = 1;  ///< Counts the ranges that are unclaimed or being listed.
  std::size_t found_ = 0;
  std::map<std::string, std::vector<Object>> pages_;  ///< Keyed by the page's `after`.
};

}  // namespace gradex::measure
