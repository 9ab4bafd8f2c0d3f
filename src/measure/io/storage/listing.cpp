#include "measure/io/storage/listing.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex::measure {

Tasks Listing::tasks() {
  return {workers_, [this](std::size_t /*worker*/, IoBuffer& /*unused*/) { work(); }};
}

std::vector<Object> Listing::take_objects() {
  std::vector<Object> objects;
  objects.reserve(found_);
  for (auto& [after, page] : std::exchange(pages_, {}))
    std::move(page.begin(), page.end(), std::back_inserter(objects));
  const auto by_key = [](const Object& a, const Object& b) { return a.key < b.key; };
  if (!std::is_sorted(objects.begin(), objects.end(), by_key))
    std::sort(objects.begin(), objects.end(), by_key);
  return objects;
}

void Listing::work() {
  std::unique_lock lock{mutex_};
  while (changed_.wait(lock, pool_stop_token(), [&] {
    return !unclaimed_.empty() || open_ranges_ == 0;
  }) && open_ranges_ > 0) {
    KeyRange range = std::move(unclaimed_.front());
    unclaimed_.pop_front();
    while (!cutter_.is_past_the_end(range.after)) {
      lock.unlock();
      Page page = pager_(range);
      lock.lock();
      if (!record_page(range, std::move(page))) break;
    }
    if (--open_ranges_ == 0) changed_.notify_all();
  }
}

bool Listing::record_page(KeyRange& range, Page page) {
  std::vector<Object>& objects = page.objects;
  const std::string* before = &range.after;
  for (const Object& object : objects) {
    // A bucket may hold a marker object for the folder itself, whose key is empty.
    if (workers_ > 1 && object.key <= *before && !object.key.empty()) {
      fail<Unsupported>(
          "{} is not listed in byte order, which parallel listing needs: '{}' came after '{}'",
          name_, object.key, *before);
    }
    before = &object.key;
  }
  cutter_.learn(range, page);
  const bool more = page.more && (!range.last || objects.back().key < *range.last);
  const KeyRange asked = range;
  if (more) {
    range.after = objects.back().key;
    range.token = page.token;
    std::vector<std::string> cuts = cutter_.cuts(page, range.last, workers_ - open_ranges_);
    for (; !cuts.empty(); cuts.pop_back(), ++open_ranges_) {
      unclaimed_.push_front({cuts.back(), std::exchange(range.last, cuts.back())});
      changed_.notify_one();
    }
  }
  std::erase_if(objects, [&](const Object& each) { return asked.last && each.key > *asked.last; });
  if ((found_ += objects.size()) > max_objects)
    fail("{} is past the limit of {} objects; give a subfolder or a longer prefix", name_,
         with_thousands(max_objects));
  pages_[asked.after] = std::move(objects);
  return more;
}

}  // namespace gradex::measure
