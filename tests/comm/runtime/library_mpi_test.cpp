// The public API's promises beyond right sums.
#include <sys/mman.h>

#include <cstdlib>
#include <functional>
#include <thread>

#include "core/units.hpp"
#include "support/mpi_ranks.hpp"

namespace {
thread_local std::size_t allocations = 0;
}  // namespace

// ASan has its own.
#ifndef __SANITIZE_ADDRESS__
void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(bytes + 1)) return memory;
  throw std::bad_alloc{};
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
#endif

namespace gradex::test {
namespace {

constexpr std::size_t long_count = 300'007;

std::vector<float> own_gradients(std::size_t count = long_count) {
  return gradients_of(everyone().rank(), count);
}

TEST(Library, RunningAllocatesNothing) {
  auto data = own_gradients();
  if (allocations == 0) GTEST_SKIP() << "allocations are not counted under ASan";
  const auto buffer = everyone().allocate<float>(long_count);
  for (const char* name : {"auto", "butterfly", "tree", "hierarchical", "ps-sharded"}) {
    auto plan = everyone().plan_allreduce<float>(long_count, {.algorithm = name, .group_size = 2});
    const std::size_t before = allocations;
    plan.run(data);
    plan.start(buffer.span());
    plan.wait();
    EXPECT_EQ(allocations, before) << name;
  }
}

TEST(Library, PlansInFlightFinishInAnyOrder) {
  std::vector<Plan<float>> plans;
  std::vector<std::vector<float>> buckets;
  for (const char* name : {"ring", "auto", "ring", "mpi", "tree", "auto"}) {
    plans.push_back(everyone().plan_allreduce<float>(long_count, {.algorithm = name}));
    buckets.push_back(own_gradients());
  }
  const auto turn = [&](std::size_t i) { return (i + everyone().rank()) % plans.size(); };
  for (std::size_t i = 0; i < plans.size(); ++i) plans[turn(i)].start(buckets[turn(i)]);
  while (!plans[turn(3)].test()) std::this_thread::yield();
  for (std::size_t i = 0; i < plans.size(); ++i) plans[turn(i)].wait();
  for (const auto& bucket : buckets) EXPECT_TRUE(bucket == summed_gradients(long_count));
}

TEST(Library, EveryBlockingCallKeepsStartedPlansMoving) {
  Communicator other{MPI_COMM_WORLD, {.timeout = std::chrono::seconds{20}}};
  auto few = own_gradients(8);
  auto by_library = everyone().plan_allreduce<float>(few.size(), {.algorithm = "mpi"});
  auto elsewhere = other.plan_allreduce<float>(few.size());
  const std::vector<std::function<void()>> calls{
      [] { everyone().plan_allreduce<float>(10); },
      [] { everyone().plan_allreduce<float>(10, {.algorithm = "mpi"}); },
      [] { everyone().allocate<float>(10); },
      [] {
        Communicator{MPI_COMM_WORLD, {.timeout = std::chrono::seconds{20}}};
      },
      [&] { by_library.run(few); },
      [&] { other.plan_allreduce<float>(10); },
      [&] { elsewhere.run(few); },
      [&] { other.plan_allreduce<float>(few.size(), {.algorithm = "ring"}).start(few); },
      [&] {
        elsewhere.start(few);
        while (!elsewhere.test()) std::this_thread::yield();
      }};
  const auto expected = summed_gradients(long_count);
  for (const char* name : {"ring", "auto"}) {
    auto plan = everyone().plan_allreduce<float>(long_count, {.algorithm = name});
    for (const auto& call : calls) {
      auto data = own_gradients();
      plan.start(data);
      // Rank 0 makes the call only once the others, which are inside it, have finished the plan.
      if (everyone().rank() == 0) plan.wait();
      call();
      plan.wait();
      EXPECT_TRUE(data == expected) << name << ", call " << &call - calls.data();
    }
  }
}

TEST(Library, SharedAndPrivateBuffersMixFreely) {
  const auto buffer = everyone().allocate<float>(long_count + 16);
  const auto expected = summed_gradients(long_count);
  for (const char* name : {"auto", "hierarchical"}) {
    auto plan = everyone().plan_allreduce<float>(long_count, {.algorithm = name, .group_size = 2});
    for (const int private_rank : {-1, 0, -1, everyone().size() - 1}) {
      auto own = own_gradients();
      std::span<float> data = buffer.span().subspan(everyone().rank() % 16, long_count);
      std::copy(own.begin(), own.end(), data.begin());
      if (everyone().rank() == private_rank) data = own;
      plan.run(data);
      EXPECT_TRUE(std::equal(data.begin(), data.end(), expected.begin())) << name << private_rank;
    }
  }
}

TEST(Library, DestroyingAStartedPlanWaitsForIt) {
  auto data = own_gradients();
  everyone().plan_allreduce<float>(long_count, {.algorithm = "ring"}).start(data);
  EXPECT_TRUE(data == summed_gradients(long_count));
}

TEST(Library, ScratchStaysWithinABufferAndSixtyFourMiB) {
  if (everyone().size() != 4) GTEST_SKIP() << "it takes gigabytes, so it runs on 4 ranks only";
  constexpr std::size_t bytes = 96 * MiB;
  for (const char* name : {"butterfly", "halving-doubling", "two-level-butterfly", "hierarchical",
                           "ring", "tree", "ps-central", "ps-sharded", "shared"}) {
    for (const std::size_t segment : {std::size_t{0}, 40 * MiB}) {
      const auto plan = everyone().plan_allreduce<float>(
          bytes / sizeof(float), {.algorithm = name, .group_size = 3, .segment_bytes = segment});
      EXPECT_LE(plan.info().scratch_bytes, bytes + 64 * MiB) << name;
    }
  }
}

TEST(Library, RefusesOnEveryRank) {
  const auto refusal = [](std::size_t count, const PlanOptions& options) {
    return error_of([&] { everyone().plan_allreduce<float>(count, options); });
  };
  EXPECT_THAT(refusal(8, {.algorithm = "rign"}), HasSubstr("did you mean 'ring'"));
  EXPECT_THAT(refusal(8, {.algorithm = "shift"}),
              HasSubstr("shift cannot run: it does only alltoall"));
  EXPECT_THAT(refusal(8, {.group_size = 0}), HasSubstr("at least 1 rank"));
  EXPECT_THAT(error_of<Unsupported>([] { everyone().allocate<float>(std::size_t{1} << 42); }),
              HasSubstr("/dev/shm"));
  if (everyone().size() == 1) return;
  EXPECT_THAT(refusal(everyone().rank() == 1 ? 9 : 8, {}), HasSubstr("rank 1 has 'allreduce of 9"));
  EXPECT_THAT(refusal(std::size_t{1} << 42, {.algorithm = "butterfly", .segment_bytes = 0}),
              HasSubstr("of memory"));
}

TEST(Library, RefusesMisuse) {
  auto plan = everyone().plan_allreduce<float>(8);
  auto data = own_gradients(9);
  EXPECT_THAT(error_of([&] { plan.run(data); }), HasSubstr("for 8 elements, and the buffer has 9"));
  data.pop_back();
  plan.start(data);
  EXPECT_THAT(error_of([&] { plan.start(data); }), HasSubstr("already started"));
  plan.wait();
  EXPECT_TRUE(data == summed_gradients(8));
}

TEST(Library, ATimeoutNamesTheAwaitedRank) {
  if (everyone().size() != 2) GTEST_SKIP() << "it runs on 2 ranks only";
  Communicator impatient{MPI_COMM_WORLD, {.timeout = std::chrono::seconds{1}}};
  auto plan = impatient.plan_allreduce<float>(8);
  auto data = own_gradients(8);
  if (impatient.rank() == 0) {
    EXPECT_EQ(error_of<Timeout>([&] { plan.run(data); }), "rank 0 waited 1 s for rank 1");
    EXPECT_THAT(error_of<Error>([&] { plan.run(data); }), HasSubstr("cannot be used again"));
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

/// Runs `early` on rank 0, where it must time out, and then `after`. Only then do the other ranks
/// run `late`, while rank 0 lets MPI make progress.
void with_late_ranks(const std::function<void()>& early, const std::function<void()>& after,
                     const std::function<void()>& late) {
  if (everyone().rank() == 0) {
    EXPECT_THAT(error_of<Timeout>(early), HasSubstr("rank 0 waited"));
    after();
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (everyone().rank() != 0) late();
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST(Library, NothingTouchesABufferAfterATimeout) {
  if (everyone().size() != 2) GTEST_SKIP() << "it runs on 2 ranks only";
  Communicator impatient{MPI_COMM_WORLD, {.timeout = std::chrono::seconds{1}}};
  std::vector<Plan<float>> plans;
  for (const char* name : {"ring", "butterfly", "tree", "ps-central", "mpi", "auto"})
    plans.push_back(impatient.plan_allreduce<float>(long_count, {.algorithm = name}));
  for (const int root : {0, 1})
    plans.push_back(impatient.plan_broadcast<float>(long_count, root, {.shared_memory = false}));
  const std::size_t bytes = plans.size() * long_count * sizeof(float);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const auto start_all = [&] {
    for (std::size_t i = 0; i < plans.size(); ++i)
      plans[i].start({static_cast<float*>(memory) + i * long_count, long_count});
  };
  with_late_ranks(
      [&] {
        start_all();
        plans.front().wait();
      },
      [&] {
        // From here on, any read or write of the buffers is a crash or an MPI error.
        mprotect(memory, bytes, PROT_NONE);
        for (auto& plan : plans)
          EXPECT_THAT(error_of<Error>([&] { plan.test(); }), HasSubstr("cannot be used again"));
        plans.clear();
      },
      [&] {
        start_all();
        EXPECT_THAT(error_of<Timeout>([&] { plans.front().wait(); }), HasSubstr("for rank 0"));
      });
  munmap(memory, bytes);
}

TEST(Library, NoRankReachesASharedBufferAfterATimeout) {
  if (everyone().size() != 2) GTEST_SKIP() << "it runs on 2 ranks only";
  Communicator impatient{MPI_COMM_WORLD, {.timeout = std::chrono::seconds{1}}};
  auto plan = impatient.plan_allreduce<float>(long_count);
  const auto buffer = impatient.allocate<float>(long_count + 2);
  const std::span<float> all = buffer.span();
  const std::span<float> data = all.subspan(1, long_count);
  std::fill(all.begin(), all.end(), 1.0F);
  with_late_ranks([&] { plan.run(data); }, [&] { std::fill(data.begin(), data.end(), 7.0F); },
                  [&] { error_of<Timeout>([&] { plan.run(data); }); });
  if (impatient.rank() == 0) {
    EXPECT_EQ(std::count(data.begin(), data.end(), 7.0F), long_count);
    EXPECT_EQ(all.front() + all.back(), 2);
  } else {
    EXPECT_EQ(data.back(), 2) << "the late rank must not see what rank 0 wrote afterwards";
  }
}

TEST(Library, ATimeoutWhilePlanningUnwindsWithoutTouchingBuffers) {
  if (everyone().size() != 2) GTEST_SKIP() << "it runs on 2 ranks only";
  Communicator impatient{MPI_COMM_WORLD, {.timeout = std::chrono::seconds{1}}};
  Communicator other{MPI_COMM_WORLD, {.timeout = std::chrono::seconds{60}}};
  auto made = other.plan_allreduce<float>(long_count, {.algorithm = "ring"});
  with_late_ranks(
      [&] {
        auto plan = std::move(made);
        auto data = own_gradients();  // It is freed before the plan is destroyed.
        plan.start(data);
        impatient.plan_allreduce<float>(8);
      },
      [&] {
        for (Communicator* communicator : {&impatient, &other}) {
          EXPECT_THAT(error_of<Error>([&] { communicator->allocate<float>(8); }),
                      HasSubstr("cannot be used again"));
        }
      },
      // The late rank destroys both communicators with rank 0's messages still in them.
      [] {});
}

}  // namespace
}  // namespace gradex::test
