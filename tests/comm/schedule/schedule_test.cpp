#include "comm/schedule/block_map.hpp"
#include "comm/schedule/dump.hpp"
#include "support/checks.hpp"
#include "support/property.hpp"

namespace gradex::test {
namespace {

TEST(BlockMap, CoversEachElementOnceWithinItsBound) {
  check_property([] {
    const auto count = draw<std::size_t>(0, 300);
    const int blocks = draw(1, 12);
    const int cut = draw(0, blocks);
    const comm::BlockMap block_map =
        comm::map_blocks(count, blocks, draw(0, 1) == 1, blocks, draw<std::size_t>(0, 40));
    std::vector<int> visits(count);
    for (std::size_t segment = 0; segment < block_map.segments; ++segment) {
      for (const comm::BlockRange range :
           {comm::BlockRange{0, cut}, comm::BlockRange{cut, blocks - cut}}) {
        std::size_t elements = 0;
        block_map.for_each_run(range, segment, [&](ElementRange run) {
          RC_ASSERT_FALSE(run.empty());
          for (auto i = run.first; i < run.end(); ++i) ++visits.at(i);
          elements += run.count;
        });
        RC_ASSERT(elements <= block_map.max_elements(range.count));
      }
    }
    RC_ASSERT(visits == std::vector<int>(count, 1));
  });
}

TEST(BlockMap, SegmentsLimitTheLongestMessage) {
  EXPECT_EQ(comm::map_blocks(1024, 8, false, 4, 128).segments, 4U);
  EXPECT_EQ(comm::map_blocks(1024, 8, false, 1, 128).segments, 1U);
  EXPECT_EQ(comm::map_blocks(1024, 8, false, 8, 0).segments, 1U);
}

TEST(Dump, ShowsARepeatedStepOnce) {
  comm::Lane lane;
  lane.repeat(3, {0, 4},
              {{comm::Action::send, 1, {3, 1}, -1}, {comm::Action::reduce, 3, {2, 1}, -1}});
  lane.add_round({comm::receive(2, {0, 2})});
  EXPECT_THAT(comm::describe(lane),
              ElementsAre("rounds 1..3, for i = 0..2, wrapping in blocks 0..3: "
                          "send block 3-i to rank 1; add block 2-i from rank 3",
                          "round 4: receive blocks 0..1 from rank 2"));
}

}  // namespace
}  // namespace gradex::test
