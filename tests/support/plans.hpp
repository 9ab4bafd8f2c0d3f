#pragma once

#include <set>
#include <string>

#include "support/checks.hpp"
#include "support/output.hpp"

namespace gradex::test {

/// Each result's plan, as "BYTES ALGORITHM CHOSEN SEGMENTS GROUPS".
inline std::set<std::string> plans_in(const std::string& json_lines) {
  std::set<std::string> plans;
  for (Json& row : records_of(json_lines, "result")) {
    plans.insert(row["bytes"].dump() + " " + row.value("algorithm", "") + " " +
                 row.value("chosen", "-") + " " + row["segments"].dump() + " " +
                 row["groups"].dump());
  }
  return plans;
}

inline std::set<std::string> predicted_plans(const std::string& flags) {
  const Outcome outcome = gradex("predict --format json " + flags);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return plans_in(outcome.out);
}

}  // namespace gradex::test
