#pragma once

#include <set>
#include <string>
#include <vector>

#include "storage/store.hpp"

namespace gradex {

/// Guesses where to cut a range of keys that nobody has seen, from the pages seen so far. A bad
/// guess costs a request, and never a key.
class RangeCutter {
 public:
  /// Every key starts with the same `shared_bytes`.
  explicit RangeCutter(std::size_t shared_bytes) : shared_bytes_{shared_bytes} {}

  void learn(const KeyRange& asked, const Page& page);

  /// Whether the store is known to hold nothing above `key`.
  bool is_past_the_end(const std::string& key) const { return ceiling_ && key >= *ceiling_; }

  /// At most `most` ascending cuts between the page's last key and `last`.
  std::vector<std::string> cuts(const Page& page, const std::optional<std::string>& last,
                                std::size_t most) const;

 private:
  /// A cut below `limit` for each later letter that a key like this one may have at `position`.
  std::vector<std::string> cuts_at(const std::string& key, std::size_t position,
                                   const std::optional<std::string>& limit) const;

  void learn_parting(const std::string& a, const std::string& b);

  std::set<std::string> letters_;    ///< Those at which neighbouring keys part, in UTF-8.
  std::set<std::size_t> depths_;     ///< At which they do.
  std::set<std::string> landmarks_;  ///< The first key of each page.
  std::size_t shared_bytes_;
  std::optional<std::string> ceiling_;
};

}  // namespace gradex
