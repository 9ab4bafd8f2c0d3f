#include "results/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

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

OutputFile::OutputFile(std::string path, bool overwrite) : path_{std::move(path)} {
  const int mode = overwrite || is_special(path_) ? O_TRUNC : O_EXCL;
  descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666);
  if (descriptor_ >= 0) return;
  if (errno == EEXIST) refuse_existing(path_);
  fail("cannot write '{}': {}; choose another path", path_, std::strerror(errno));
}

OutputFile::~OutputFile() { ::close(descriptor_); }

void OutputFile::write(std::string_view text) { write_all(descriptor_, text, "'" + path_ + "'"); }

void write_standard_output(std::string_view text) {
  write_all(STDOUT_FILENO, text, "standard output");
}

}  // namespace gradex
