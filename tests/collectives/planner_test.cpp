#include "collectives/planner.hpp"

#include "collectives/catalogue.hpp"
#include "core/errors.hpp"
#include "support/checks.hpp"

namespace gradex::test {
namespace {

const comm::CollectiveArgs one_mebibyte{comm::Collective::allreduce, DataType::f32,
                                        MiB / sizeof(float)};

void lack_shared_memory(const comm::PlanChoice& choice) {
  if (choice.backend != comm::Backend::messages) fail<Unsupported>("no room");
}

TEST(Planner, UsesSharedMemoryWhereGroupsLieWithinNodes) {
  const auto backend = [](int ranks_per_node, std::optional<int> group_size) {
    comm::CollectiveArgs args = one_mebibyte;
    args.options = {.algorithm = "hierarchical", .group_size = group_size};
    return comm::choose_plan(args, Groups::consecutive(8, ranks_per_node), nullptr).backend;
  };
  EXPECT_EQ(backend(8, {}), comm::Backend::shared_memory);
  EXPECT_EQ(backend(4, {}), comm::Backend::shared_memory_and_messages);
  EXPECT_EQ(backend(2, 4), comm::Backend::messages);
  EXPECT_EQ(backend(1, {}), comm::Backend::messages);
}

TEST(Planner, FallsBackToMessagesAndSaysWhy) {
  for (const auto& [ranks_per_node, algorithm] :
       {std::pair{8, "halving-doubling"}, {4, "hierarchical"}}) {
    const comm::PlanChoice choice = comm::choose_plan(
        one_mebibyte, Groups::consecutive(8, ranks_per_node), nullptr, lack_shared_memory);
    EXPECT_EQ(choice.algorithm->name, algorithm);
    EXPECT_EQ(choice.note, "ran without shared memory: no room");
  }
}

TEST(Planner, SaysWhyItDidNotFollowATuningTable) {
  const comm::SelectionTable table{TextFile{
      "t",
      "collective,ranks,nodes,groups,from_bytes,to_bytes,algorithm\nallreduce,4,4,4,0,1G,shared"}};
  const comm::PlanChoice choice =
      comm::choose_plan(one_mebibyte, Groups::consecutive(4, 1), &table);
  EXPECT_EQ(choice.algorithm->name, "halving-doubling");
  EXPECT_THAT(choice.note, HasSubstr("the tuning table's shared cannot run"));
}

TEST(Planner, CutsMoreSegmentsWhereScratchWouldNotFit) {
  const PlanOptions uncut{.algorithm = "butterfly", .segment_bytes = 0};
  comm::PlanChoice choice =
      comm::choose_plan({comm::Collective::allreduce, DataType::f32, 16 * MiB, 0, uncut},
                        Groups::consecutive(2, 1), nullptr);
  const std::vector schedules{choice.message_schedule(0), choice.message_schedule(1)};
  EXPECT_EQ(comm::cut_into_segments(schedules, choice.messages).block_map.segments, 1U);
  // Copies of the send and of the operand would take 128 MiB, where the limit is 96 MiB.
  choice.messages.copies_messages = true;
  const comm::Segments cut = comm::cut_into_segments(schedules, choice.messages);
  EXPECT_EQ(cut.block_map.segments, 2U);
  EXPECT_EQ(cut.in_flight, 1U);
}

TEST(Backends, AreLookedUpByNamesThatMayBeUnknown) {
  EXPECT_TRUE(comm::baseline_algorithm().is_library());
  EXPECT_EQ(comm::lookup_algorithm("rccl"), nullptr);
  EXPECT_EQ(comm::schedule_followed_by("mpi:rabenseifner"),
            &comm::find_algorithm("halving-doubling"));
  EXPECT_EQ(comm::schedule_followed_by("ring"), &comm::find_algorithm("ring"));
  for (const char* name : {"auto", "mpi", "rccl"}) {
    EXPECT_EQ(comm::schedule_followed_by(name), nullptr) << name;
    EXPECT_TRUE(comm::is_default_choice(name)) << name;
  }
  EXPECT_FALSE(comm::is_default_choice("ring"));
  EXPECT_FALSE(comm::is_default_choice("mpi:ring"));
}

}  // namespace
}  // namespace gradex::test
