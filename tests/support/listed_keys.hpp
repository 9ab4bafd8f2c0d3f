#pragma once

#include <set>

#include "measure/io/storage/listing.hpp"

namespace gradex::test {

/// A bucket that can only be listed. Like S3, it knows nothing of a range's end.
class ListedKeys final : public measure::Store {
 public:
  ListedKeys(std::set<std::string> keys, measure::Throttle& throttle,
             std::size_t page_size = measure::keys_per_page)
      : measure::Store{"keys", throttle}, keys_{std::move(keys)}, page_size_{page_size} {}

  std::string_view kind() const override { return "keys"; }
  std::string_view page_cache() const override { return "none"; }

  /// As SeaweedFS does, told to start after a folder's bare name.
  bool skips_named_folders = false;

 private:
  measure::Pager open_listing(const std::string& /*prefix*/) const override {
    return [this](const measure::KeyRange& range) {
      measure::Page page;
      auto key = keys_.upper_bound(range.after);
      while (skips_named_folders && key != keys_.end() && key->starts_with(range.after + '/'))
        ++key;
      for (; key != keys_.end() && page.objects.size() < page_size_; ++key)
        page.objects.push_back({*key});
      page.more = key != keys_.end();
      return page;
    };
  }
  std::size_t get(const std::string& /*key*/, std::span<std::byte> /*room*/) const override {
    return 0;
  }
  void put(const std::string& /*key*/, measure::Bytes /*bytes*/,
           measure::Durability /*durability*/) override {}
  void erase(const std::string& /*key*/) override {}

  std::set<std::string> keys_;
  std::size_t page_size_;
};

inline std::vector<std::string> keys_listed(const measure::Store& store, int workers,
                                            const std::string& prefix = "") {
  measure::Listing listing{store, prefix, workers};
  measure::ThreadPool{workers, listing.tasks()}.finish();
  std::vector<std::string> keys;
  for (measure::Object& object : listing.take_objects()) keys.push_back(std::move(object.key));
  return keys;
}

}  // namespace gradex::test
