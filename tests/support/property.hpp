#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace gradex::test {

/// Checks a RapidCheck property with a fixed seed. RC_PARAMS in the environment overrides it.
template <class Property>
void check_property(Property&& property) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  EXPECT_TRUE(rc::check(std::forward<Property>(property)));
}

/// Uniform from `least` to `most`, whatever RapidCheck's current size.
template <class Integer>
Integer draw(Integer least, Integer most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Integer>(least, most + 1));
}

}  // namespace gradex::test
