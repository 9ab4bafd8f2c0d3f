#include "comm/verify/checker.hpp"

#include "collectives/catalogue.hpp"
#include "support/checks.hpp"
#include "support/property.hpp"

namespace gradex::test {
namespace {

constexpr comm::BlockRange all_blocks{0, 1};

/// The flaw in an allreduce whose one lane is written by `write(lane, rank)`.
template <class Write>
std::string flaw_in(int ranks, const Write& write, std::vector<int> servers = {}) {
  const comm::Problem problem{comm::Collective::allreduce, Groups::consecutive(ranks, 1), 0,
                              std::move(servers)};
  const auto schedule_of = [&](int rank) {
    comm::Schedule schedule;
    write(schedule.lane(), rank);
    return schedule;
  };
  return comm::check(problem, schedule_of).flaw.value_or("none");
}

void swap_and_add(comm::Lane& lane, int partner) {
  lane.add_round({comm::send(partner, all_blocks), comm::reduce(partner, all_blocks)});
}

TEST(Checker, RejectsAMissingStep) {
  EXPECT_EQ(flaw_in(4, [](comm::Lane& lane, int rank) { swap_and_add(lane, rank ^ 1); }),
            "block 0 of rank 0 lacks the contribution of rank 2");
}

TEST(Checker, RejectsARepeatedStep) {
  const auto twice = [](comm::Lane& lane, int rank) {
    swap_and_add(lane, rank ^ 1);
    swap_and_add(lane, rank ^ 1);
  };
  EXPECT_THAT(flaw_in(2, twice), HasSubstr("twice"));
}

TEST(Checker, RejectsSendsThatRelyOnBuffering) {
  const auto send_first = [](comm::Lane& lane, int rank) {
    lane.add_round({comm::send(rank ^ 1, all_blocks)});
    lane.add_round({comm::reduce(rank ^ 1, all_blocks)});
  };
  EXPECT_EQ(flaw_in(2, send_first),
            "deadlock: in round 1, rank 0 waits forever to send block 0 to rank 1");
}

TEST(Checker, RejectsRadixFourWithOwnValueFirst) {
  const auto radix_four = [](bool in_rank_order) {
    return [=](comm::Lane& lane, int rank) {
      std::vector<comm::Transfer> transfers;
      for (int offset = 1; offset < 4; ++offset)
        transfers.push_back(comm::send(rank ^ offset, all_blocks));
      for (int peer = 0; peer < 4; ++peer) {
        if (peer != rank) transfers.push_back(comm::reduce(peer, all_blocks));
        if (peer == rank && in_rank_order) transfers.push_back(comm::add_own(all_blocks));
      }
      lane.add_round(transfers);
    };
  };
  EXPECT_THAT(flaw_in(4, radix_four(false)), HasSubstr("in different orders"));
  EXPECT_EQ(flaw_in(4, radix_four(true)), "none");
}

TEST(Checker, RejectsAServerThatAddsItsOwnBuffer) {
  const auto write = [](comm::Lane& lane, int rank) { swap_and_add(lane, rank ^ 1); };
  EXPECT_THAT(flaw_in(2, write, {1}), HasSubstr("which is a server"));
}

TEST(Checker, RejectsMalformedTransfers) {
  EXPECT_THAT(flaw_in(2, [](comm::Lane& lane, int) { swap_and_add(lane, 2); }),
              HasSubstr("no such rank"));
  EXPECT_THAT(flaw_in(2, [](comm::Lane& lane, int rank) { swap_and_add(lane, rank); }),
              HasSubstr("itself"));
  EXPECT_THAT(flaw_in(2,
                      [](comm::Lane& lane, int rank) {
                        lane.add_round({comm::send(rank ^ 1, {0, 2})});
                      }),
              HasSubstr("no such blocks"));
}

TEST(Checker, RejectsLanesThatShareABlock) {
  const comm::Problem problem{comm::Collective::allreduce, Groups::consecutive(2, 1)};
  const auto schedule_of = [](int rank) {
    comm::Schedule schedule{.lanes = std::vector<comm::Lane>(2)};
    for (comm::Lane& lane : schedule.lanes) swap_and_add(lane, rank ^ 1);
    return schedule;
  };
  EXPECT_EQ(comm::check(problem, schedule_of).flaw, "two lanes of rank 0 use block 0");
}

void damage(comm::Round& round, int ranks) {
  std::vector<comm::Transfer*> messages;
  for (comm::Transfer& each : round.transfers) {
    if (each.is_message()) messages.push_back(&each);
  }
  RC_PRE(!messages.empty());
  comm::Transfer& transfer = *messages[draw<std::size_t>(0, messages.size() - 1)];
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
      transfer.action =
          transfer.action == comm::Action::reduce ? comm::Action::receive : comm::Action::reduce;
  }
}

TEST(Checker, RejectsAnyDamagedTransferOfAnyAlgorithm) {
  check_property([] {
    const comm::Algorithm& algorithm =
        comm::catalogue()[draw<std::size_t>(0, comm::catalogue().size() - 1)];
    RC_PRE(static_cast<bool>(algorithm.schedule));
    const int ranks = draw(3, 9);
    const comm::Problem problem = comm::make_problem(
        algorithm, {*rc::gen::elementOf(algorithm.collectives), Groups::consecutive(ranks, 3)});
    const int victim = draw(0, ranks - 1);
    comm::Schedule damaged = algorithm.schedule(problem, victim);
    auto& rounds = damaged.lane().rounds;
    damage(rounds[draw<std::size_t>(0, rounds.size() - 1)], ranks);
    const auto schedule_of = [&](int rank) {
      return rank == victim ? damaged : algorithm.schedule(problem, rank);
    };
    RC_ASSERT(comm::check(problem, schedule_of).flaw.has_value());
  });
}

TEST(Checker, SamplesBlocksOnManyRanks) {
  const comm::Algorithm& algorithm = comm::find_algorithm("halving-doubling");
  const comm::Problem problem =
      comm::make_problem(algorithm, {comm::Collective::allreduce, Groups::consecutive(2048, 1)});
  const comm::CheckResult verdict =
      comm::check(problem, [&](int rank) { return algorithm.schedule(problem, rank); });
  EXPECT_EQ(verdict.flaw, std::nullopt);
  EXPECT_EQ(verdict.blocks, 2048);
  EXPECT_EQ(verdict.blocks_checked, 512);
}

}  // namespace
}  // namespace gradex::test
