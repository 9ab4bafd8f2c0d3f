#include "results/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <vector>

#include "core/errors.hpp"

namespace gradex {
namespace {

void write_all(int descriptor, std::string_view text, std::string_view name) {
  while (!text.empty()) {
    const auto written = ::write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno != EINTR) {
      fail<Error>("cannot write {}: {}", name, std::strerror(errno));
    }
  }
}

/// A device or pipe such as /dev/null exists, but holds nothing to lose.
bool is_special(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
}

[[noreturn]] void refuse_existing(const std::string& path) {
  fail("'{}' exists; choose another name, or replace it with --force", path);
}

}  // namespace

void OutputFile::require_free(const std::string& path, bool overwrite) {
  if (!overwrite && ::access(path.c_str(), F_OK) == 0 && !is_special(path)) refuse_existing(path);
}

OutputFile::OutputFile(std::string path, Existing existing) : path_{std::move(path)} {
  const bool special = is_special(path_);
  const int access = existing == Existing::keep ? O_RDWR : O_WRONLY;
  const int fresh = existing == Existing::refuse && !special ? O_EXCL : 0;
  if (special && existing == Existing::keep)
    fail("'{}' is no regular file, so it cannot be resumed", path_);
  descriptor_ = ::open(path_.c_str(), access | fresh | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0 && errno == EEXIST) refuse_existing(path_);
  if (descriptor_ < 0)
    fail("cannot write '{}': {}; choose another path", path_, std::strerror(errno));
  if (special) return;
  // Some cluster file systems have no locks, which is no reason to stop.
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(descriptor_);
    fail("another run is writing '{}'; wait for it, or choose another name", path_);
  }
  if (existing == Existing::replace) keep_lines(0);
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
  if (::ftruncate(descriptor_, length) != 0 || ::lseek(descriptor_, length, SEEK_SET) < 0)
    fail<Error>("cannot write '{}': {}", path_, std::strerror(errno));
  if (count > 0) write("\n");
}

OutputFile::~OutputFile() { ::close(descriptor_); }

void OutputFile::write(std::string_view text) { write_all(descriptor_, text, "'" + path_ + "'"); }

void write_standard_output(std::string_view text) {
  write_all(STDOUT_FILENO, text, "standard output");
}

}  // namespace gradex
