#pragma once

#include <stdexcept>
#include <string>

#define GRADEX_API __attribute__((visibility("default")))

namespace gradex {

/// A failure at run time, and the base of everything that gradex throws.
class GRADEX_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad argument, flag or file.
class GRADEX_API InputError : public Error {
 public:
  using Error::Error;
};

/// A well-formed request that the algorithm or the machine cannot serve.
class GRADEX_API Unsupported : public InputError {
 public:
  using InputError::InputError;
};

/// Nothing moved for the whole timeout. The communicator is of no further use.
class GRADEX_API Timeout : public Error {
 public:
  Timeout(const std::string& message, int awaited_rank) : Error{message}, awaited_{awaited_rank} {}

  /// The rank that was waited for, or -1 inside one of the MPI library's collectives.
  int awaited_rank() const { return awaited_; }

 private:
  int awaited_;
};

}  // namespace gradex
