// Run it under scripts/object-store.
#include <fmt/format.h>

#include <csignal>

#include "measure/io/object_store/bucket_run.hpp"
#include "support/listed_keys.hpp"
#include "topology/host/host.hpp"

namespace gradex::test {
namespace {

class RealServer : public BucketRun {
 protected:
  std::unique_ptr<measure::Store> open(const std::string& url) {
    return measure::open_store(url, throttle_, Seconds{60});
  }

 private:
  measure::Throttle throttle_;
};

TEST_F(RealServer, EveryStrategyRunsAndNoSecretIsRecorded) {
  const Outcome outcome = shell(command(seeded + "--url 's3://gradex/a b/all'"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(saved("io").at(1)["method"], "packed");
  EXPECT_EQ(saved("listing").at(1)["keys"], 101);
  EXPECT_EQ(saved("checkpoint").at(1)["verified"], true);
  EXPECT_THAT(keys_listed(*open("s3://gradex/a b/all"), 1), testing::Each(Not(HasSubstr("/tmp-"))));
  for (const char* variable : {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"})
    EXPECT_THAT(outcome.out + outcome.err + contents_of(file),
                Not(HasSubstr(topology::environment(variable).value())));
}

TEST_F(RealServer, PagesAndOddNamesAreListedAndReadAsOwnData) {
  const auto store = open(topology::environment("AWS_ENDPOINT_URL").value() + "/gradex/odd");
  std::set<std::string> keys;
  for (const std::string odd : {"a b", "a+b", "a%20b", "a&<b>", "a=b", "\u65e5\u672c"})
    keys.insert("gradex-io/" + odd);
  for (int i = 0; i < 2100; ++i) keys.insert(fmt::format("gradex-io/n/{}", i));
  const std::vector listed(keys.begin(), keys.end());
  measure::ThreadPool{4,
                      {keys.size(),
                       [&](std::size_t i, measure::IoBuffer& /*unused*/) {
                         store->write(listed[i], measure::as_bytes(listed[i]));
                       }}}
      .finish();
  for (const int workers : {1, 8}) EXPECT_EQ(keys_listed(*store, workers), listed);
  const Outcome outcome = shell(
      command("--url s3://gradex/odd/gradex-io --strategy single,listing --batch 500 --epochs 1"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(saved("io").at(0)["samples"], keys.size());
}

TEST_F(RealServer, WrongCredentialsAndBucketsAreNamed) {
  for (const auto& [setting, url, complaint] :
       {std::tuple<std::string, std::string, std::string>{
            "AWS_SECRET_ACCESS_KEY=hunter2", "gradex",
            "403 SignatureDoesNotMatch; the credentials are wrong"},
        {"AWS_ACCESS_KEY_ID= AWS_SECRET_ACCESS_KEY=", "gradex", "no credentials are set"},
        {"", "nowhere", "404 NoSuchBucket"}}) {
    const Outcome outcome = shell(setting + " " + command(seeded + "--url s3://" + url));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(occurrences(outcome.err, complaint), 1U) << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("hunter2")));
  }
}

TEST_F(RealServer, AMissingOrCorruptObjectIsNamed) {
  const std::string flags = seeded + "--url s3://gradex/damaged --strategy single";
  ASSERT_EQ(shell(command(flags)).status, 0);
  const std::string key = "gradex-io/data-101x1000-seed1/samples/0000/0077";
  const auto store = open("s3://gradex/damaged");
  for (const std::size_t bytes : {1000, 100'000}) {
    store->write(key, measure::as_bytes(std::string(bytes, 'x')));
    EXPECT_THAT(shell(command(flags)).err, HasSubstr("0077 is corrupt"));
  }
  store->remove(key);
  EXPECT_THAT(shell(command(flags)).err, HasSubstr("0077 is missing"));
}

// This one must stay last.
TEST_F(RealServer, ItsGoingAwayKeepsTheFinishedRows) {
  Process run{
      command(seeded + "--url s3://gradex/gone --strategy composed --bandwidth unlimited,50kB/s")};
  ASSERT_TRUE(eventually([&] { return occurrences(contents_of(file), "\"record\":\"io\"") == 1; }));
  kill(std::stoi(topology::environment("OBJECT_STORE_PID").value()), SIGKILL);
  const Outcome outcome = run.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("no whole answer from http://127.0.0.1"), HasSubstr("(5 attempts)"),
                    HasSubstr("temporary objects are left under s3://gradex/gone/gradex-io/tmp-")));
  EXPECT_EQ(saved("io").size(), 1U);
  EXPECT_EQ(saved("end").at(0)["status"], "failed");
}

}  // namespace
}  // namespace gradex::test
