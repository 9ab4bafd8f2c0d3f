#pragma once

#include "core/errors.hpp"

namespace gradex {

/// Ends a check; its message becomes the verdict.
class Flaw : public Error {
 public:
  using Error::Error;
};

}  // namespace gradex
