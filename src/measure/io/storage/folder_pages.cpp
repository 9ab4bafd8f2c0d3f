#include "measure/io/storage/folder_pages.hpp"

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "core/errors.hpp"

namespace gradex::measure {
namespace {

constexpr int max_folder_depth = 32;

/// readdir() returns names in no order, so each directory is read and sorted once per listing.
/// After that, a page costs one stat() for each of its files.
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
    std::optional<std::vector<std::string>> names;  ///< Folder names end in a slash.
  };

  using OpenFolder = std::unique_ptr<DIR, int (*)(DIR*)>;

  std::vector<std::string> read_names(const std::string& folder, DIR* open) const {
    const std::string wanted = prefix_.substr(std::min(folder.size(), prefix_.size()));
    std::vector<std::string> names;
    for (const dirent* entry = nullptr; errno = 0, (entry = readdir(open)) != nullptr;) {
      std::string name = entry->d_name;
      // Hidden folders may be snapshots of the whole tree, or unreadable for this user.
      if (name.starts_with('.') || name == "lost+found") continue;
      struct stat status {};
      const bool unknown = entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN;
      if (entry->d_type == DT_DIR ||
          (unknown && fstatat(dirfd(open), entry->d_name, &status, 0) == 0 &&
           S_ISDIR(status.st_mode)))
        name += '/';
      if (name.starts_with(wanted)) names.push_back(std::move(name));
    }
    if (errno != 0) fail<Error>("cannot list {}: {}", root_ + folder, std::strerror(errno));
    std::sort(names.begin(), names.end());
    return names;
  }

  const std::vector<std::string>& names_in(const std::string& folder, DIR* open) {
    std::unique_lock lock{mutex_};
    Directory& directory = directories_[folder];
    lock.unlock();
    const std::scoped_lock reading{directory.mutex};
    if (!directory.names) directory.names = read_names(folder, open);
    return *directory.names;
  }

  void add_file(const std::string& folder, DIR* open, const std::string& name, Page& page) const {
    struct stat status {};
    if (fstatat(dirfd(open), name.c_str(), &status, 0) != 0)
      fail<Error>("cannot read {}: {}", root_ + folder + name, std::strerror(errno));
    if (S_ISREG(status.st_mode))
      page.objects.push_back({folder + name, static_cast<std::size_t>(status.st_size)});
  }

  void walk(const std::string& folder, const KeyRange& range, Page& page) {
    if (std::count(folder.begin(), folder.end(), '/') > max_folder_depth) {
      fail<Error>("{} is past the limit of {} folders deep; check for a loop of symbolic links",
                  root_ + folder, max_folder_depth);
    }
    const OpenFolder open{opendir((root_ + folder).c_str()), closedir};
    if (!open && errno == ENOENT) return;
    if (!open) fail<Error>("cannot list {}: {}", root_ + folder, std::strerror(errno));
    const std::vector<std::string>& names = names_in(folder, open.get());
    if (range.after > folder && !range.after.starts_with(folder)) return;
    const std::string after = range.after > folder ? range.after.substr(folder.size()) : "";
    auto name = std::upper_bound(names.begin(), names.end(), after);
    if (name != names.begin() && name[-1].ends_with('/') && after.starts_with(name[-1])) --name;
    for (; name != names.end() && !page.more; ++name) {
      const bool past_range =
          range.last && !page.objects.empty() && page.objects.back().key >= *range.last;
      if (past_range || (page.objects.size() == keys_per_page && !name->ends_with('/'))) {
        page.more = true;
      } else if (name->ends_with('/')) {
        walk(folder + *name, range, page);
      } else {
        add_file(folder, open.get(), *name, page);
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

}  // namespace gradex::measure
