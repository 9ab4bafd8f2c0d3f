#include "storage/key_ranges.hpp"

#include <algorithm>

namespace gradex {
namespace {

bool continues_a_letter(const std::string& key, std::size_t position) {
  return position < key.size() && (static_cast<unsigned char>(key[position]) & 0xc0) == 0x80;
}

/// A store refuses a cut that is not UTF-8, so letters stay whole.
std::string letter_at(const std::string& key, std::size_t position) {
  std::size_t end = position + 1;
  while (continues_a_letter(key, end)) ++end;
  return key.substr(position, end - position);
}

std::size_t parting_of(const std::string& a, const std::string& b) {
  std::size_t position = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  while (position > 0 && continues_a_letter(a, position)) --position;
  return position;
}

/// `count` of the cuts, so that about as many of the others fall between each two.
std::vector<std::string> spread(std::vector<std::string> cuts, std::size_t count) {
  if (cuts.size() <= count) return cuts;
  std::vector<std::string> picked;
  for (std::size_t i = 1; i <= count; ++i)
    picked.push_back(cuts[i * (cuts.size() + 1) / (count + 1) - 1]);
  return picked;
}

}  // namespace

void RangeCutter::learn(const KeyRange& asked, const Page& page) {
  for (std::size_t i = 1; i < page.objects.size(); ++i) {
    const std::string& before = page.objects[i - 1].key;
    const std::size_t position = parting_of(before, page.objects[i].key);
    letters_.insert(letter_at(page.objects[i].key, position));
    if (position < before.size()) letters_.insert(letter_at(before, position));
  }
  if (page.more) return;
  const std::string& end = page.objects.empty() ? asked.after : page.objects.back().key;
  if (!is_past_the_end(end)) ceiling_ = end;
}

std::vector<std::string> RangeCutter::cuts_at(const std::string& key, std::size_t position,
                                              const std::optional<std::string>& limit) const {
  if (continues_a_letter(key, position)) return {};
  const std::string letter = letter_at(key, position);
  std::vector<std::string> later(letters_.upper_bound(letter), letters_.end());
  if (!letters_.contains(letter)) {
    // Keys have not parted at its like yet, so the rest of its digits or alphabet stand in.
    later.clear();
    for (char next = letter[0]; std::isalnum(static_cast<unsigned char>(next)) != 0; ++next) {
      if (next != letter[0]) later.emplace_back(1, next);
    }
  }
  for (std::string& cut : later) cut.insert(0, key, 0, position);
  std::erase_if(later, [&](const std::string& cut) { return limit && cut >= *limit; });
  return later;
}

std::vector<std::string> RangeCutter::cuts(const Page& page, const std::optional<std::string>& last,
                                           std::size_t most) const {
  const std::string& key = page.objects.back().key;
  const std::optional<std::string>& limit = !last || is_past_the_end(*last) ? ceiling_ : last;
  // Cuts that are deeper in the key than this would hold less than a page each.
  const std::size_t finest = parting_of(page.objects.front().key, key);
  std::set<std::string> chosen;
  if (!limit) {
    // How much of the key all others share is unknown, so one cut at each depth finds that out.
    for (std::size_t position = 0; position < finest; ++position) {
      for (const std::string& cut : spread(cuts_at(key, position, limit), 1)) chosen.insert(cut);
    }
  }
  for (std::size_t position = limit ? parting_of(key, *limit) : 0;
       position <= finest && position < key.size() && chosen.size() < most; ++position) {
    const std::vector<std::string> here = cuts_at(key, position, limit);
    std::size_t worthwhile = here.size();
    if (position == finest)
      worthwhile /= cuts_at(page.objects.front().key, position, key).size() + 1;
    for (const std::string& cut : spread(here, std::min(worthwhile, most - chosen.size())))
      chosen.insert(cut);
  }
  return spread({chosen.begin(), chosen.end()}, most);
}

}  // namespace gradex
