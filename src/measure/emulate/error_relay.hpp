#pragma once

#include <thread>

#include "measure/emulate/system.hpp"

namespace gradex::measure {

/// Forwards the launcher's standard error. It drops Open MPI's setpgid warning, which reports a
/// harmless race whenever the remote shell starts as quickly as the emulator's does.
class ErrorRelay {
 public:
  ErrorRelay();

  int input() const { return input_.get(); }

 private:
  FileDescriptor input_;
  FileDescriptor output_;
  std::jthread thread_;
};

}  // namespace gradex::measure
