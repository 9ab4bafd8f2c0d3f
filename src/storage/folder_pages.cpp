#include "storage/folder_pages.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>

#include "core/errors.hpp"

namespace gradex {
namespace {

constexpr int deepest_folder = 32;

/// A directory has no order, so each is read and sorted once for a listing. A page then costs a
/// look at each of its files.
class FolderListing {
 public:
  FolderListing(std::string root, std::string prefix)
      : root_{std::move(root)}, prefix_{std::move(prefix)} {}

  Page page(const KeyRange& range) {
    Page page;
    walk(prefix_.substr(0, prefix_.rfind('/') + 1), range, page);
    return page;
  }

 private:
  struct Directory {
    std::mutex mutex;
    std::optional<std::vector<std::string>> keys;  ///< Those of folders end in a slash.
  };

  std::vector<std::string> read_directory(const std::string& folder) const {
    if (std::count(folder.begin(), folder.end(), '/') > deepest_folder) {
      fail<Error>("{} is past the limit of {} folders deep; do its links form a loop?",
                  root_ + folder, deepest_folder);
    }
    std::vector<std::string> keys;
    std::error_code error;
    for (std::filesystem::directory_iterator entry{root_ + folder, error}, end; entry != end;
         entry.increment(error)) {
      std::error_code broken_link;
      std::string key = folder + entry->path().filename().string();
      if (entry->is_directory(broken_link)) key += '/';
      if (key.starts_with(prefix_) && key != "lost+found/") keys.push_back(std::move(key));
    }
    if (error && error != std::errc::no_such_file_or_directory)
      fail<Error>("cannot list {}: {}", root_ + folder, error.message());
    std::sort(keys.begin(), keys.end());
    return keys;
  }

  const std::vector<std::string>& keys_in(const std::string& folder) {
    std::unique_lock lock{mutex_};
    Directory& directory = directories_[folder];
    lock.unlock();
    const std::scoped_lock reading{directory.mutex};
    if (!directory.keys) directory.keys = read_directory(folder);
    return *directory.keys;
  }

  void add_file(const std::string& key, Page& page) const {
    struct stat status {};
    if (stat((root_ + key).c_str(), &status) != 0)
      fail<Error>("cannot read {}: {}", root_ + key, std::strerror(errno));
    if (S_ISREG(status.st_mode))
      page.objects.push_back({key, static_cast<std::size_t>(status.st_size)});
  }

  void walk(const std::string& folder, const KeyRange& range, Page& page) {
    const std::vector<std::string>& keys = keys_in(folder);
    auto key = std::upper_bound(keys.begin(), keys.end(), range.after);
    if (key != keys.begin() && key[-1].ends_with('/') && range.after.starts_with(key[-1])) --key;
    for (; key != keys.end() && !page.more; ++key) {
      if (key->ends_with('/')) {
        walk(*key, range, page);
      } else if (page.objects.size() == keys_per_page ||
                 (range.last && !page.objects.empty() && page.objects.back().key > *range.last)) {
        page.more = true;
      } else {
        add_file(*key, page);
      }
    }
  }

  std::string root_;
  std::string prefix_;
  std::mutex mutex_;
  std::map<std::string, Directory> directories_;
};

}  // namespace

Pager folder_pages(const std::string& root, const std::string& prefix) {
  return [listing = std::make_shared<FolderListing>(root, prefix)](const KeyRange& range) {
    return listing->page(range);
  };
}

}  // namespace gradex
