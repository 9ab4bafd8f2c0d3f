#include "comm/verify/checker.hpp"

#include "collectives/catalogue.hpp"
#include "support/checks.hpp"
#include "support/property.hpp"

namespace gradex::test {
namespace {

constexpr BlockRange whole{0, 1};

/// The flaw in an allreduce whose one lane is written by `write(lane, rank)`.
template <class Write>
std::string flaw_in(int ranks, const Write& write, std::vector<int> servers = {}) {
  const Problem problem{Collective::allreduce, Groups::consecutive(ranks, 1), 0,
                        std::move(servers)};
  const auto schedule_of = [&](int rank) {
    Schedule schedule;
    write(schedule.lane(), rank);
    return schedule;
  };
  return check(problem, schedule_of).flaw.value_or("none");
}

void swap_and_add(Lane& lane, int partner) {
  lane.add_round({send(partner, whole), reduce(partner, whole)});
}

TEST(Checker, RejectsAMissingStep) {
  EXPECT_EQ(flaw_in(4, [](Lane& lane, int rank) { swap_and_add(lane, rank ^ 1); }),
            "block 0 of rank 0 lacks the contribution of rank 2");
}

TEST(Checker, RejectsARepeatedStep) {
  const auto twice = [](Lane& lane, int rank) {
    swap_and_add(lane, rank ^ 1);
    swap_and_add(lane, rank ^ 1);
  };
  EXPECT_THAT(flaw_in(2, twice), HasSubstr("twice"));
}

TEST(Checker, RejectsSendsThatRelyOnBuffering) {
  const auto send_first = [](Lane& lane, int rank) {
    lane.add_round({send(rank ^ 1, whole)});
    lane.add_round({reduce(rank ^ 1, whole)});
  };
  EXPECT_EQ(flaw_in(2, send_first),
            "deadlock: in round 1, rank 0 waits forever to send block 0 to rank 1");
}

TEST(Checker, RejectsRadixFourWithOwnValueFirst) {
  const auto radix_four = [](bool in_rank_order) {
    return [=](Lane& lane, int rank) {
      std::vector<Transfer> transfers;
      for (int offset = 1; offset < 4; ++offset) transfers.push_back(send(rank ^ offset, whole));
      for (int peer = 0; peer < 4; ++peer) {
        if (peer != rank) transfers.push_back(reduce(peer, whole));
        if (peer == rank && in_rank_order) transfers.push_back(add_own(whole));
      }
      lane.add_round(transfers);
    };
  };
  EXPECT_THAT(flaw_in(4, radix_four(false)), HasSubstr("in different orders"));
  EXPECT_EQ(flaw_in(4, radix_four(true)), "none");
}

TEST(Checker, RejectsAServerThatAddsItsOwnBuffer) {
  const auto write = [](Lane& lane, int rank) { swap_and_add(lane, rank ^ 1); };
  EXPECT_THAT(flaw_in(2, write, {1}), HasSubstr("which is a server"));
}

TEST(Checker, RejectsMalformedTransfers) {
  EXPECT_THAT(flaw_in(2, [](Lane& lane, int) { swap_and_add(lane, 2); }),
              HasSubstr("no such rank"));
  EXPECT_THAT(flaw_in(2, [](Lane& lane, int rank) { swap_and_add(lane, rank); }),
              HasSubstr("itself"));
  EXPECT_THAT(flaw_in(2,
                      [](Lane& lane, int rank) {
                        lane.add_round({send(rank ^ 1, {0, 2})});
                      }),
              HasSubstr("no such blocks"));
}

TEST(Checker, RejectsLanesThatShareABlock) {
  const Problem problem{Collective::allreduce, Groups::consecutive(2, 1)};
  const auto schedule_of = [](int rank) {
    Schedule schedule{.lanes = std::vector<Lane>(2)};
    for (Lane& lane : schedule.lanes) swap_and_add(lane, rank ^ 1);
    return schedule;
  };
  EXPECT_EQ(check(problem, schedule_of).flaw, "two lanes of rank 0 use block 0");
}

void damage(Round& round, int ranks) {
  std::vector<Transfer*> messages;
  for (Transfer& each : round.transfers) {
    if (each.is_message()) messages.push_back(&each);
  }
  RC_PRE(!messages.empty());
  Transfer& transfer = *messages[draw<std::size_t>(0, messages.size() - 1)];
  switch (draw(0, 3)) {
    case 0:
      round.transfers.erase(round.transfers.begin() + (&transfer - round.transfers.data()));
      break;
    case 1:
      transfer.peer = wrap(transfer.peer + draw(1, ranks - 1), ranks);
      break;
    case 2:
      ++transfer.blocks.first;
      break;
    default:
      transfer.action = transfer.action == Action::reduce ? Action::receive : Action::reduce;
  }
}

TEST(Checker, RejectsAnyDamagedTransferOfAnyAlgorithm) {
  check_property([] {
    const Algorithm& algorithm = catalogue()[draw<std::size_t>(0, catalogue().size() - 1)];
    RC_PRE(static_cast<bool>(algorithm.schedule));
    const int ranks = draw(3, 9);
    const Problem problem = make_problem(
        algorithm, {*rc::gen::elementOf(algorithm.collectives), Groups::consecutive(ranks, 3)});
    const int victim = draw(0, ranks - 1);
    Schedule damaged = algorithm.schedule(problem, victim);
    auto& rounds = damaged.lane().rounds;
    damage(rounds[draw<std::size_t>(0, rounds.size() - 1)], ranks);
    const auto schedule_of = [&](int rank) {
      return rank == victim ? damaged : algorithm.schedule(problem, rank);
    };
    RC_ASSERT(check(problem, schedule_of).flaw.has_value());
  });
}

TEST(Checker, SamplesBlocksOnManyRanks) {
  const Algorithm& algorithm = find_algorithm("halving-doubling");
  const Problem problem =
      make_problem(algorithm, {Collective::allreduce, Groups::consecutive(2048, 1)});
  const CheckResult verdict =
      check(problem, [&](int rank) { return algorithm.schedule(problem, rank); });
  EXPECT_EQ(verdict.flaw, std::nullopt);
  EXPECT_EQ(verdict.blocks, 2048);
  EXPECT_EQ(verdict.blocks_checked, 512);
}

}  // namespace
}  // namespace gradex::test
