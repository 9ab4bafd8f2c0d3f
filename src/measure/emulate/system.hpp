// Wrappers for the emulator's system calls, which throw on errors and close their descriptors.
#pragma once

#include <sys/types.h>

#include <string>
#include <utility>
#include <vector>

namespace gradex::measure {

/// Returns `result`. If it is negative, throws "cannot <action>: <errno's text>".
int checked(int result, std::string_view action);

class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_{number} {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return number_; }

 private:
  int number_;
};

bool write_file(const std::string& path, std::string_view text);

/// Searches PATH, /usr/sbin and /sbin for a program. Returns its path, or "" if it is not found.
std::string find_program(const std::string& name);

/// Starts a program with /dev/null as its stdin, `output` as its stdout and `errors` as its stderr.
pid_t spawn(const std::vector<std::string>& argv, int output, int errors);

/// Converts a waitpid status to a shell's exit status, which is 128 + N after signal N.
int exit_status_of(int wait_status);

}  // namespace gradex::measure
