// What SeaweedFS cannot show: the compose call, and a server that misbehaves.
#include <filesystem>

#include "measure/io/object_store/bucket_run.hpp"

namespace gradex::test {
namespace {

class StandIn : public BucketRun {
 protected:
  void SetUp() override {
    BucketRun::SetUp();
    if (shell("command -v python3").status != 0) GTEST_SKIP() << "python3 is not installed";
  }

  Outcome run(const std::string& fault, const std::string& flags) {
    std::filesystem::remove(folder.path("port"));
    std::filesystem::remove(folder.path("requests"));
    const Process server{"exec python3 '" GRADEX_SOURCE_DIR
                         "/tests/measure/io/object_store/stand_in.py' " +
                         folder.path("") + " " + fault};
    EXPECT_TRUE(eventually([&] { return contents_of(folder.path("port")).ends_with('\n'); }));
    return shell("AWS_ENDPOINT_URL_S3=http://127.0.0.1:$(cat " + folder.path("port") +
                 ") no_proxy=127.0.0.1 AWS_ACCESS_KEY_ID=secret-id "
                 "AWS_SECRET_ACCESS_KEY=secret-key AWS_SESSION_TOKEN=secret-token " +
                 command(flags));
  }
  std::size_t requests(const std::string& beginning) const {
    return occurrences(contents_of(folder.path("requests")), beginning);
  }

  const std::string own_composed =
      "--url gs://bucket/own --scratch gs://bucket/scratch --strategy composed";
};

TEST_F(StandIn, ComposeIsUsedAndAllThatItMakesIsRemoved) {
  const Outcome outcome = run("", own_composed + " --epochs 2");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(saved("io").at(0)["method"], "compose");
  EXPECT_EQ(saved("io").at(0)["requests"], 2 * 4 * 3);
  EXPECT_EQ(requests("204 DELETE scratch/gradex-io/tmp-"), requests("PUT "));
  EXPECT_EQ(requests("DELETE "), requests("PUT "));
}

TEST_F(StandIn, ADamagedCompositionNamesTheSampleAndLeavesNothing) {
  const Outcome outcome = run("damages", own_composed);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("gs://bucket/own/"), HasSubstr("is corrupt")));
  EXPECT_EQ(requests("204 DELETE "), requests("PUT "));
}

TEST_F(StandIn, AFailedRequestIsTriedAgainAndCounted) {
  const Outcome outcome = run("flaky", "--url gs://bucket/own --strategy single --epochs 4");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_GT(saved("io").at(0)["retries"], 0);
  EXPECT_THAT(outcome.out, HasSubstr("tried again"));
}

TEST_F(StandIn, TransientAndThrottlingCodesAreRetriedWhateverTheirStatus) {
  for (const std::string error : {"400:RequestTimeout", "403:RequestLimitExceeded"}) {
    const Outcome outcome = run("once:" + error, own_composed + " --epochs 1");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    for (const char* method : {" GET", " PUT", " DELETE"}) {
      EXPECT_EQ(requests(error.substr(0, 3) + method), 1U) << error << method;
    }
    EXPECT_EQ(requests("204 DELETE "), requests("200 PUT "));
  }
}

TEST_F(StandIn, RetriesEndAndOtherBadRequestsGetNone) {
  EXPECT_THAT(run("always:400:RequestTimeout", "--url gs://bucket/own").err,
              HasSubstr("400 RequestTimeout (5 attempts)"));
  EXPECT_EQ(requests("\n"), 5U);
  EXPECT_THAT(run("always:400:InvalidArgument", "--url gs://bucket/own").err,
              HasSubstr("400 InvalidArgument"));
  EXPECT_EQ(requests("\n"), 1U);
}

TEST_F(StandIn, ARefusalIsNotRepeatedAndItsWordsAreNotShown) {
  const Outcome outcome = run("denies", "--url gs://bucket/own");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("403 AccessDenied"), Not(HasSubstr("secret-"))));
  EXPECT_EQ(requests("\n"), 1U);
}

TEST_F(StandIn, AStoreWithoutOrderIsReadButNotListedInParallel) {
  const Outcome outcome = run("reverses", "--url gs://bucket/own");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(saved("io").at(0)["samples"], 80);
  EXPECT_THAT(saved("listing").at(0)["reason"].get<std::string>(),
              HasSubstr("not listed in byte order"));
}

TEST_F(StandIn, ASecretInTheUrlIsRefusedUnquoted) {
  for (const std::string url :
       {"http://id:hunter2@127.0.0.1:1/b", "http://id:hun/ter2@127.0.0.1:1/b",
        "'http://127.0.0.1:1/b?X-Amz-Signature=hunter2'"}) {
    const Outcome outcome = gradex("io --url " + url);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("AWS_ACCESS_KEY_ID"), Not(HasSubstr("ter2"))));
  }
}

}  // namespace
}  // namespace gradex::test
