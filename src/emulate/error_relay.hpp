#pragma once

#include <thread>

#include "emulate/system.hpp"

namespace gradex {

/// Passes the launcher's standard error on, less a warning about a harmless race that Open MPI
/// prints whenever a remote shell starts as quickly as ours.
class ErrorRelay {
 public:
  ErrorRelay();

  int input() const { return input_.get(); }

 private:
  Descriptor input_;
  Descriptor output_;
  std::jthread thread_;
};

}  // namespace gradex
