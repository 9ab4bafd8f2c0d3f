#include "records/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "core/errors.hpp"

namespace gradex::records {
namespace {

namespace fs = std::filesystem;

/// The temporary files that exist, for the signal handler. No command has more than two at a time.
std::array<std::atomic<const char*>, 4> live_temporaries;

void replace_live_temporary(const char* from, const char* to) {
  for (auto& slot : live_temporaries) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

void remove_temporaries_and_die(int signal) {
  for (const auto& slot : live_temporaries) {
    if (const char* path = slot.load()) ::unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const auto written = ::write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(written);
  }
  return true;
}

/// Some file systems report a full disk or quota only here, and some cannot sync at all.
bool sync_to_disk(int descriptor) {
  return ::fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP;
}

/// The number N, if the path is /dev/fd/N or /proc/self/fd/N.
std::optional<int> descriptor_named_by(const fs::path& path) {
  std::error_code missing;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", missing) ||
      !fs::is_symlink(path, missing))
    return std::nullopt;
  return std::stoi(path.filename());
}

/// Unlike fs::canonical, this follows a link whose target does not exist yet, and stops at one of
/// the process's own descriptors.
fs::path follow_links(fs::path path) {
  constexpr int max_symlinks = 40;
  std::error_code missing;
  for (int i = 0; i < max_symlinks && fs::is_symlink(path, missing) && !descriptor_named_by(path);
       ++i)
    path = path.parent_path() / fs::read_symlink(path);
  return path;
}

/// A device or pipe such as /dev/null exists, but holds nothing to lose.
bool is_special(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 &&
         (!S_ISREG(status.st_mode) || descriptor_named_by(follow_links(path)));
}

[[noreturn]] void refuse_existing(const std::string& path) {
  fail("'{}' exists; choose another name, or replace it with --force", path);
}

[[noreturn]] void refuse_unwritable(const std::string& path) {
  fail("cannot write '{}': {}; choose another path", path, std::strerror(errno));
}

}  // namespace

void OutputFile::require_free(const std::string& path, bool overwrite) {
  if (!overwrite && ::access(path.c_str(), F_OK) == 0 && !is_special(path)) refuse_existing(path);
}

OutputFile::OutputFile(std::string path, Existing existing)
    : path_{std::move(path)}, overwrite_{existing == Existing::replace} {
  const fs::path target = follow_links(path_);
  if (is_special(path_)) {
    if (existing == Existing::keep)
      fail("'{}' is not a regular file, so it cannot be resumed", path_);
    // A duplicate shares its offset, so /dev/stdout also works when it is redirected to a file.
    const auto own = descriptor_named_by(target);
    descriptor_ =
        own ? ::fcntl(*own, F_DUPFD_CLOEXEC, 0) : ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) refuse_unwritable(path_);
    published_ = true;
    return;
  }
  target_ = target;
  require_free(path_, existing != Existing::refuse);
  if (existing == Existing::keep) {
    descriptor_ = open_locked(O_RDWR);
    published_ = descriptor_ >= 0;
    if (published_) return;
  }
  if (::access((target.parent_path() / ".").c_str(), W_OK | X_OK) != 0) {
    fail("cannot write '{}': {}; choose a folder that exists and can be written", path_,
         std::strerror(errno));
  }
  old_file_ = open_locked(O_WRONLY);
}

OutputFile::~OutputFile() { release(); }

/// Returns -1 if there is no such file.
int OutputFile::open_locked(int access) const {
  const int descriptor = ::open(path_.c_str(), access | O_CLOEXEC);
  if (descriptor < 0 && (errno != ENOENT || path_.empty())) refuse_unwritable(path_);
  // Some cluster file systems have no locks, which is no reason to stop.
  if (descriptor >= 0 && ::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(descriptor);
    fail("another run is writing '{}'; wait for it, or choose another name", path_);
  }
  return descriptor;
}

void OutputFile::open_temporary() {
  std::random_device random;
  const fs::path name =
      fs::path{target_}.replace_filename(fmt::format(".gradex-{:08x}{:08x}", random(), random()));
  struct stat old {};
  const bool inherits = replaces_a_file() && ::fstat(old_file_, &old) == 0;
  descriptor_ =
      ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, inherits ? 0600 : 0666);
  if (descriptor_ < 0) fail_to_write();
  temporary_ = name;
  replace_live_temporary(nullptr, temporary_.c_str());
  ::flock(descriptor_, LOCK_EX | LOCK_NB);
  if (!inherits) return;
  // Only root may keep another user's ownership, but any member may keep the group.
  for (const uid_t owner : {old.st_uid, ::geteuid()}) {
    if (::fchown(descriptor_, owner, old.st_gid) == 0) break;
  }
  ::fchmod(descriptor_, old.st_mode & 0777);
}

void OutputFile::rename_temporary() {
  // Unlike rename(), link() refuses a file that appeared meanwhile. Not every file system has it.
  if (!overwrite_ && ::link(temporary_.c_str(), target_.c_str()) == 0) {
    ::unlink(temporary_.c_str());
  } else if (!overwrite_ && ::access(target_.c_str(), F_OK) == 0) {
    release();
    refuse_existing(path_);
  } else if (::rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail_to_write();
  }
  replace_live_temporary(temporary_.c_str(), nullptr);
  published_ = true;
  if (replaces_a_file()) ::close(std::exchange(old_file_, -1));
}

void OutputFile::release() {
  for (int* descriptor : {&descriptor_, &old_file_}) {
    if (*descriptor >= 0) ::close(std::exchange(*descriptor, -1));
  }
  if (published_ || temporary_.empty()) return;
  ::unlink(temporary_.c_str());
  replace_live_temporary(temporary_.c_str(), nullptr);
}

/// Cleans up at once, since a failing MPI job may end without running destructors.
void OutputFile::fail_to_write() {
  const std::string reason = std::strerror(errno);
  const bool keeps_old_file = replaces_a_file();
  if (!published_) {
    release();
  } else if (!target_.empty() && ::ftruncate(descriptor_, length_) == 0) {
    ::lseek(descriptor_, length_, SEEK_SET);
  }
  fail<Error>("cannot write '{}': {}{}", path_, reason,
              keeps_old_file ? "; the old file is unchanged" : "");
}

void OutputFile::write(std::string_view text) {
  append(text);
  close();
}

void OutputFile::append(std::string_view text) {
  if (!published_ && temporary_.empty()) open_temporary();
  if (!write_all(descriptor_, text)) fail_to_write();
  length_ += std::ssize(text);
}

void OutputFile::publish() {
  if (published_) return;
  if (!sync_to_disk(descriptor_)) fail_to_write();
  rename_temporary();
}

void OutputFile::close() {
  if (!target_.empty() && !sync_to_disk(descriptor_)) fail_to_write();
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_to_write();
  if (!published_) rename_temporary();
}

void OutputFile::keep_lines(int count) {
  off_t length = 0;
  std::vector<char> block(1 << 16);
  while (count > 0) {
    const auto got = ::pread(descriptor_, block.data(), block.size(), length);
    if (got < 0) fail<Error>("cannot read '{}': {}", path_, std::strerror(errno));
    if (got == 0) break;
    for (ssize_t i = 0; i < got && count > 0; ++i, ++length) {
      if (block[i] == '\0')
        fail("'{}' was saved in another encoding; save it as UTF-8 to resume it", path_);
      count -= block[i] == '\n' ? 1 : 0;
    }
  }
  length_ = length;
  if (::ftruncate(descriptor_, length) != 0 || ::lseek(descriptor_, length, SEEK_SET) < 0)
    fail_to_write();
  if (count > 0) append("\n");
}

void protect_output_files() {
  // open() returns the lowest free descriptor, so this fills the closed standard streams.
  int null = -1;
  do {
    null = ::open("/dev/null", O_RDWR);
  } while (null >= 0 && null <= STDERR_FILENO);
  if (null >= 0) ::close(null);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGTERM}) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, remove_temporaries_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void write_standard_output(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text))
    fail<Error>("cannot write standard output: {}", std::strerror(errno));
}

}  // namespace gradex::records
