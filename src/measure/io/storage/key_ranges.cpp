// Chooses split points ("cuts") in a key space that has not been listed yet. The pages seen so far
// show at which byte positions ("depths") adjacent keys differ, and which characters occur there. A
// cut is a prefix of the last key seen, followed by a later character. Shallow depths are used
// first, and each gets as many cuts as leave an estimated three pages per range.
#include "measure/io/storage/key_ranges.hpp"

#include <algorithm>
#include <cmath>

namespace gradex::measure {
namespace {

/// Most of a range's last page belongs to the next range, so short ranges waste requests.
constexpr double min_pages_per_range = 3;

bool is_utf8_continuation(const std::string& key, std::size_t position) {
  return position < key.size() && (static_cast<unsigned char>(key[position]) & 0xc0) == 0x80;
}

/// Returns a whole UTF-8 character, because a store rejects a split point that is not valid UTF-8.
std::string character_at(const std::string& key, std::size_t position) {
  std::size_t end = position + 1;
  while (is_utf8_continuation(key, end)) ++end;
  return key.substr(position, end - position);
}

std::size_t first_difference(const std::string& a, const std::string& b) {
  std::size_t position = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  while (position > 0 && is_utf8_continuation(a, position)) --position;
  return position;
}

/// Returns `count` evenly spaced elements of `cuts`.
std::vector<std::string> spread(std::vector<std::string> cuts, std::size_t count) {
  if (cuts.size() <= count) return cuts;
  std::vector<std::string> picked;
  for (std::size_t i = 1; i <= count; ++i)
    picked.push_back(cuts[i * (cuts.size() + 1) / (count + 1) - 1]);
  return picked;
}

}  // namespace

void RangeCutter::learn_difference(const std::string& a, const std::string& b) {
  const std::size_t depth = first_difference(a, b);
  if (depth >= std::min(a.size(), b.size())) return;
  depths_.insert(depth);
  characters_.insert(character_at(a, depth));
  characters_.insert(character_at(b, depth));
}

void RangeCutter::learn(const KeyRange& asked, const Page& page) {
  for (std::size_t i = 1; i < page.objects.size(); ++i)
    learn_difference(page.objects[i - 1].key, page.objects[i].key);
  if (!page.objects.empty()) {
    const auto first_key = first_keys_.insert(page.objects.front().key).first;
    if (first_key != first_keys_.begin()) learn_difference(*std::prev(first_key), *first_key);
    if (std::next(first_key) != first_keys_.end())
      learn_difference(*first_key, *std::next(first_key));
  }
  if (page.more) return;
  const std::string& end = page.objects.empty() ? asked.after : page.objects.back().key;
  if (!is_past_the_end(end)) last_key_ = end;
}

std::vector<std::string> RangeCutter::cuts_at(const std::string& key, std::size_t position,
                                              const std::optional<std::string>& limit) const {
  if (is_utf8_continuation(key, position)) return {};
  const std::string character = character_at(key, position);
  std::vector<std::string> later(characters_.upper_bound(character), characters_.end());
  if (!characters_.contains(character)) {
    // No keys have differed at this character yet, so assume the later digits or letters can occur.
    later.clear();
    for (char next = character[0]; std::isalnum(static_cast<unsigned char>(next)) != 0; ++next) {
      if (next != character[0]) later.emplace_back(1, next);
    }
  }
  // Each split point lies just below its character, because SeaweedFS skips a folder if the listing
  // starts after exactly that folder's name.
  std::string before = character;
  for (std::string& cut : later) {
    std::swap(before, cut);
    cut.insert(0, key, 0, position) += '~';
  }
  std::erase_if(later,
                [&](const std::string& cut) { return cut <= key || (limit && cut >= *limit); });
  return later;
}

std::vector<std::string> RangeCutter::cuts(const Page& page, const std::optional<std::string>& last,
                                           std::size_t most) const {
  const std::string& key = page.objects.back().key;
  const std::optional<std::string>& limit = !last || is_past_the_end(*last) ? last_key_ : last;
  // Splitting deeper in the key than this would give ranges of less than a page.
  const std::size_t finest = first_difference(page.objects.front().key, key);
  std::set<std::string> chosen;
  if (first_keys_.size() == 1) {
    // The prefix that all keys share is still unknown. One split point at each depth finds it.
    for (std::size_t depth = shared_bytes_; depth < finest; ++depth) {
      const std::vector<std::string> here = cuts_at(key, depth, limit);
      if (!here.empty()) chosen.insert(here.front());
    }
  }
  std::vector<std::size_t> depths(depths_.lower_bound(limit ? first_difference(key, *limit) : 0),
                                  depths_.end());
  if (first_keys_.size() == 1 && finest > shared_bytes_) depths.insert(depths.begin(), finest - 1);
  std::erase_if(depths, [&](std::size_t depth) { return depth > finest || depth >= key.size(); });
  const auto characters_per_page =
      static_cast<double>(cuts_at(page.objects.front().key, finest, key).size() + 1);
  for (std::size_t i = 0; i < depths.size() && chosen.size() < most; ++i) {
    const std::vector<std::string> here = cuts_at(key, depths[i], limit);
    const double pages = static_cast<double>(here.size()) *
                         std::pow(characters_.size(), depths.size() - 1 - i) / characters_per_page;
    const double count =
        std::min(pages / min_pages_per_range, static_cast<double>(most - chosen.size()));
    for (const std::string& cut : spread(here, static_cast<std::size_t>(count))) chosen.insert(cut);
  }
  return spread({chosen.begin(), chosen.end()}, most);
}

}  // namespace gradex::measure
