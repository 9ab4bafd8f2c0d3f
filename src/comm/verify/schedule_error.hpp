#pragma once

#include "core/errors.hpp"

namespace gradex::comm {

/// Reports an error in a schedule. check() catches it and returns its message.
class ScheduleError : public Error {
 public:
  using Error::Error;
};

}  // namespace gradex::comm
