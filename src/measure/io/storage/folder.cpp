#include "measure/io/storage/folder.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "core/errors.hpp"
#include "measure/io/storage/folder_pages.hpp"

namespace gradex::measure {
namespace {

namespace fs = std::filesystem;

/// Linux transfers just under 2 GiB at most in one read() or write().
constexpr std::size_t max_io_bytes = GiB;

class OpenFile {
 public:
  OpenFile(const fs::path& path, int flags)
      : descriptor_{open(path.c_str(), flags | O_CLOEXEC, 0666)} {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(); }

  int get() const { return descriptor_; }
  bool is_open() const { return descriptor_ >= 0; }
  /// The result matters, because NFS may report a full disk only at close().
  bool close() { return !is_open() || ::close(std::exchange(descriptor_, -1)) == 0; }

 private:
  int descriptor_;
};

/// Returns errno, or 0.
int write_file(const fs::path& path, Bytes bytes, bool durable) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) return error.value();
  OpenFile file{path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW};
  if (!file.is_open()) return errno;
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), std::min(bytes.size(), max_io_bytes));
    if (written < 0 && errno != EINTR) return errno;
    bytes = bytes.subspan(std::max<ssize_t>(written, 0));
  }
  return (durable && fsync(file.get()) != 0) || !file.close() ? errno : 0;
}

class Folder final : public Store {
 public:
  Folder(const std::string& path, Throttle& throttle)
      : Store{path, throttle}, root_{(fs::path{path} / "").string()} {
    std::error_code missing;
    if (fs::exists(path, missing) && !fs::is_directory(path, missing))
      fail("{} is not a folder", path);
  }

  std::string_view kind() const override { return "folder"; }

  std::string_view page_cache() const override {
    const auto type = file_system().f_type;
    if (type == TMPFS_MAGIC || type == RAMFS_MAGIC) return "in-memory";
    return direct_ ? "bypassed" : "dropped";
  }

  std::optional<std::size_t> free_bytes() const override {
    const struct statfs status = file_system();
    if (status.f_blocks == 0) return std::nullopt;
    return status.f_bavail * status.f_bsize;
  }

  void flush() override {
    const OpenFile folder{root_, O_RDONLY | O_DIRECTORY};
    if (folder.is_open() && syncfs(folder.get()) != 0) refuse("write", "", errno);
  }

 private:
  [[noreturn]] void refuse(std::string_view verb, const std::string& key, int error) const {
    if (error == ENOENT && verb == "read") fail<Error>("{} is missing", name(key));
    fail<Error>("cannot {} {}: {}{}", verb, name(key), std::strerror(error),
                error == ENOSPC || error == EDQUOT ? "; free some space, or use less data" : "");
  }

  /// Describes the file system of the root, or of its nearest ancestor that exists.
  struct statfs file_system() const {
    struct statfs status {};
    fs::path path = fs::absolute(root_);
    while (statfs(path.c_str(), &status) != 0 && path.has_relative_path())
      path = path.parent_path();
    return status;
  }

  Pager open_listing(const std::string& prefix) const override {
    return folder_pages(root_, prefix);
  }

  /// Returns the number of bytes read, or -errno.
  ssize_t read_file(const std::string& key, std::span<std::byte> room, bool direct) const {
    const OpenFile file{root_ + key, O_RDONLY | O_NONBLOCK | (direct ? O_DIRECT : 0)};
    if (!file.is_open()) return -errno;
    if (!direct) posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
    std::size_t done = 0;
    while (done < room.size()) {
      const ssize_t got =
          ::read(file.get(), &room[done], std::min(room.size() - done, max_io_bytes));
      if (got < 0 && errno == EINTR) continue;
      if (got < 0) return -errno;
      done += got;
      // A direct read ends inside a block only at the end of the file, and another would fail.
      if (got == 0 || (direct && done % 512 != 0)) break;
    }
    return static_cast<ssize_t>(done);
  }

  std::size_t get(const std::string& key, std::span<std::byte> room) const override {
    ssize_t outcome = read_file(key, room, direct_);
    if (outcome == -EINVAL) outcome = read_file(key, room, direct_ = false);
    if (outcome < 0) refuse("read", key, static_cast<int>(-outcome));
    return outcome;
  }

  void put(const std::string& key, Bytes bytes, Durability durability) override {
    const bool durable = durability == Durability::immediate;
    const fs::path path = root_ + key;
    const fs::path draft = root_ + key + (durable ? ".draft" : "");
    int error = write_file(draft, bytes, durable);
    if (error == 0 && durable && rename(draft.c_str(), path.c_str()) != 0) error = errno;
    if (error != 0) {
      unlink(draft.c_str());
      refuse("write", key, error);
    }
    // A rename is durable once its folder is synced. Not every file system supports that.
    if (durable) fsync(OpenFile{path.parent_path(), O_RDONLY | O_DIRECTORY}.get());
  }

  void erase(const std::string& key) override {
    if (unlink((root_ + key).c_str()) != 0 && access((root_ + key).c_str(), F_OK) == 0)
      refuse("remove", key, EPERM);
    // Remove folders that have become empty, to behave like a bucket.
    fs::path folder = fs::path{key}.parent_path();
    while (!folder.empty() && rmdir((root_ / folder).c_str()) == 0) folder = folder.parent_path();
  }

  std::string root_;
  mutable std::atomic<bool> direct_ = true;
};

}  // namespace

std::unique_ptr<Store> open_folder(const std::string& path, Throttle& throttle) {
  return std::make_unique<Folder>(path, throttle);
}

}  // namespace gradex::measure
