#include "workload/call_log.hpp"

#include "support/checks.hpp"
#include "workload/buckets.hpp"
#include "workload/files/readers.hpp"

namespace gradex::test {
namespace {

TEST(CallLog, OneStepReadsBackInTheProgramsOrder) {
  std::vector<workload::LoggedCall> calls{{4, 2}, {12, 2}};
  for (int step = 0; step < 10; ++step)
    calls.insert(calls.end(), {{400, 2}, {80, 2}, {80, 2}, {8, 2}});
  calls.push_back({16, 2});
  const workload::Model model =
      workload::parse_tensor_list(TextFile{"log.csv", workload::call_log_text(calls)});
  EXPECT_TRUE(model.bucket_per_tensor);
  std::vector<std::size_t> elements;
  for (const workload::Bucket& bucket : workload::form_buckets(model.layers, 4, {}))
    elements.push_back(bucket.elements);
  EXPECT_THAT(elements, ElementsAre(100, 20, 20, 2));
}

TEST(CallLog, WithoutRepetitionAllCallsAreTheStep) {
  const std::vector<workload::LoggedCall> calls{{4, 2}, {8, 2}, {12, 2}, {16, 2}, {20, 2}};
  EXPECT_EQ(workload::one_period(calls).count, 5U);
  EXPECT_EQ(workload::one_period({}).count, 0U);
}

}  // namespace
}  // namespace gradex::test
