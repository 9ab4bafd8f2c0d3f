// `predict` must report the plans that `run` and `step` use. emulate_test.cpp covers `emulate`.
#include "support/plans.hpp"

namespace gradex::test {
namespace {

using testing::Contains;

std::string measured(int ranks, int ranks_per_node, const std::string& command) {
  const Outcome outcome = launch(ranks, command + " -n 1 -w 0 --format json",
                                 with_fault("nodes " + std::to_string(ranks_per_node)));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

TEST(Parity, PredictAndRunPlanAlikeWithATuningTable) {
  const ScratchDir folder;
  const std::string flags =
      "--fabric fattree:leaves=4,hosts=4 --algo auto,tree -b 2K -e 2M -f 32 --tuning " +
      folder.write("table.csv",
                   "collective,ranks,nodes,groups,from_bytes,to_bytes,algorithm\n"
                   "allreduce,16,16,4,1M,4M,butterfly\n");
  const auto predicted = predicted_plans(flags);
  EXPECT_EQ(plans_in(measured(16, 1, "run " + flags)), predicted);
  EXPECT_THAT(predicted, Contains("65536 auto hierarchical 1 4"));
  EXPECT_THAT(predicted, Contains("2097152 auto butterfly 4 4"));
}

TEST(Parity, PredictAndRunPlanAlikeOnSharedNodes) {
  for (const std::string more : {"", " --no-shared-memory"}) {
    const std::string flags = "--algo auto,hierarchical,ps-central -b 32K -e 4M -f 128" + more;
    EXPECT_EQ(plans_in(measured(4, 2, "run " + flags)),
              predicted_plans("--fabric torus:2 --ranks-per-node 2 " + flags));
  }
}

TEST(Parity, PredictAndStepChooseAlike) {
  const std::string flags =
      " --fabric fattree:leaves=2,hosts=4 --model gpt2 --layout operator=2 "
      "--compute 0 --algo auto";
  const Outcome predicted = gradex("predict --format json" + flags);
  ASSERT_EQ(predicted.status, 0) << predicted.err;
  EXPECT_EQ(records_of(measured(8, 1, "step --scale 0.002" + flags), "step").at(0).at("chosen"),
            records_of(predicted.out, "step").at(0).at("chosen"));
}

}  // namespace
}  // namespace gradex::test
