#pragma once

#include <set>
#include <string>
#include <vector>

#include "measure/io/storage/store.hpp"

namespace gradex::measure {

/// Guesses where to split a range of unlisted keys. A bad guess wastes a request but loses no key.
class RangeCutter {
 public:
  /// All keys have a common prefix of `shared_bytes` bytes.
  explicit RangeCutter(std::size_t shared_bytes) : shared_bytes_{shared_bytes} {}

  void learn(const KeyRange& asked, const Page& page);

  /// Returns whether the store is known to have no key above `key`.
  bool is_past_the_end(const std::string& key) const { return last_key_ && key >= *last_key_; }

  /// Returns at most `most` ascending split points between the page's last key and `last`.
  std::vector<std::string> cuts(const Page& page, const std::optional<std::string>& last,
                                std::size_t most) const;

 private:
  /// Returns a split point below `limit` for each later character that may occur at `position`.
  std::vector<std::string> cuts_at(const std::string& key, std::size_t position,
                                   const std::optional<std::string>& limit) const;

  void learn_difference(const std::string& a, const std::string& b);

  std::set<std::string> characters_;  ///< The characters at which adjacent keys differ.
  std::set<std::size_t> depths_;      ///< The byte positions at which they differ.
  std::set<std::string> first_keys_;  ///< The first key of each page.
  std::size_t shared_bytes_;
  std::optional<std::string> last_key_;
};

}  // namespace gradex::measure
