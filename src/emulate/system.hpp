// The few system calls that the emulator needs, as exceptions and owners.
#pragma once

#include <sys/types.h>

#include <string>
#include <utility>
#include <vector>

namespace gradex {

/// Returns `result`, or throws with errno's text if it is negative. `action` follows "cannot".
int checked(int result, std::string_view action);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

/// Returns false where that fails.
bool write_file(const std::string& path, std::string_view text);

/// The program's path, from PATH or the sbin folders that a user's PATH lacks; empty if absent.
std::string find_program(const std::string& name);

/// Starts a program with no input, and with these descriptors as its output and error streams.
pid_t spawn(const std::vector<std::string>& words, int output, int errors);

/// waitpid's status as a shell would give it.
int exit_status_of(int wait_status);

}  // namespace gradex
