#pragma once

#include "support/checks.hpp"
#include "support/program.hpp"

namespace gradex::test {

/// `gradex io` on two ranks against a bucket.
class BucketRun : public testing::Test {
 protected:
  void SetUp() override {
#ifndef GRADEX_HAS_S3
    GTEST_SKIP() << "gradex was built without libcurl and pugixml";
#endif
  }

  std::string command(const std::string& flags) const {
    return launch_command(
        2, "io --force --output " + file +
               " --model none --batch 10 --compute 1ms --budget 0 --checkpoint-size 64K " + flags);
  }
  std::vector<Json> saved(std::string_view type) const {
    return records_of(contents_of(file), type);
  }

  ScratchDir folder;
  std::string file = folder.path("io.jsonl");
  const std::string seeded = "--samples 101 --sample-size 1000 ";
};

}  // namespace gradex::test
