#pragma once

#include <gmock/gmock.h>

#include <string>

#include "gradex/error.hpp"

namespace gradex::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The message that `action` throws as an `Exception`, or "no error".
template <class Exception = InputError, class Action>
std::string error_of(Action&& action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace gradex::test
