#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "support/scratch_dir.hpp"

namespace gradex::test {

struct Outcome {
  int status;  ///< The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// A shell command running in the background, stopped if it outlives this object.
class Process {
 public:
  explicit Process(const std::string& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  Outcome wait();

 private:
  ScratchDir streams_;
  pid_t id_;
};

inline Outcome shell(const std::string& command) { return Process{command}.wait(); }

/// Polls for up to a minute, and says whether `condition` came true.
bool eventually(const std::function<bool()>& condition);

}  // namespace gradex::test
