// Uses every name in the public headers of release 0.1.0. It is built with that release's headers,
// as a program that was compiled then, and with today's. Run it on 2 ranks.
#include <gradex/gradex.hpp>

#include <algorithm>
#include <iostream>
#include <numeric>
#include <vector>

namespace {

int failures = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "wrong: " << what << '\n';
  ++failures;
}

template <class Exception, class Action>
bool throws(const Action& action) {
  try {
    action();
  } catch (const Exception&) {
    return true;
  }
  return false;
}

void check_sums(gradex::Communicator& comm) {
  std::vector<float> data(1000, 1.5F);
  gradex::Plan<float> plan = comm.plan_allreduce<float>(data.size(), {.algorithm = "ring",
                                                                      .group_size = std::nullopt,
                                                                      .grid = {},
                                                                      .servers = std::nullopt,
                                                                      .segment_bytes = 1000,
                                                                      .send_bytes = 4096,
                                                                      .shared_memory = false});
  plan.run(data);
  plan.start(data);
  if (!plan.test()) plan.wait();
  expect(data.back() == 6, "two allreduces");
  const gradex::PlanInfo& info = plan.info();
  expect(info.algorithm == "ring" && info.transport == "messages", "the plan's names");
  expect(info.note.empty() && info.servers.empty(), "the plan's note and servers");
  expect(info.segments > 1 && info.scratch_bytes < 100'000, "the plan's sizes");

  const gradex::SharedBuffer<gradex::Half> halves = comm.allocate<gradex::Half>(64);
  std::fill_n(halves.data(), halves.size(), gradex::Half::from(2));
  comm.plan_allreduce<gradex::Half>(halves.size()).run(halves.span());
  expect(static_cast<float>(halves.span().back()) == 4, "an f16 sum in shared memory");

  std::vector<gradex::BFloat16> brief(4, gradex::BFloat16::from(3));
  comm.plan_allreduce<gradex::BFloat16>(brief.size()).run(brief);
  expect(static_cast<float>(brief[0]) == 6 && brief[0].bits == 0x40c0, "a bf16 sum");
  static_assert(gradex::data_type_of<double>() == gradex::DataType::f64 && gradex::Element<float>);
}

void check_other_collectives(gradex::Communicator& comm) {
  const int rank = comm.rank();
  std::vector<double> data{1, 2, 3, 4};
  auto scatter = comm.plan_reduce_scatter<double>(data.size());
  scatter.run(data);
  const gradex::Share share = scatter.share(rank);
  expect(share.count == 2 && data[share.first] == 2 + 4 * rank, "a reduce-scatter");
  comm.plan_allgather<double>(data.size()).run(data);
  expect(data == std::vector<double>{2, 4, 6, 8}, "an allgather");

  std::vector<std::int32_t> input(2);
  std::iota(input.begin(), input.end(), 10 * rank);
  std::vector<std::int32_t> output(2);
  auto alltoall = comm.plan_alltoall<std::int32_t>(input.size());
  alltoall.run(input, output);
  alltoall.start(input, output);
  alltoall.wait();
  expect(output == std::vector{rank, 10 + rank}, "an all-to-all");
  comm.plan_broadcast<std::int32_t>(input.size(), 1).run(input);
  expect(input == std::vector{10, 11}, "a broadcast");
}

void check_errors(gradex::Communicator& comm) {
  expect(throws<gradex::InputError>([&] { comm.plan_allreduce<float>(8, {.algorithm = "none"}); }),
         "an unknown algorithm");
  expect(
      throws<gradex::Unsupported>([&] { comm.plan_allreduce<float>(8, {.algorithm = "shift"}); }),
      "an algorithm that does no allreduce");
  const gradex::Timeout timeout{"late", 1};
  const gradex::Error& error = timeout;
  expect(timeout.awaited_rank() == 1 && error.what() == std::string{"late"}, "a timeout");
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  for (const gradex::Waiting waiting : {gradex::Waiting::automatic, gradex::Waiting::spin,
                                        gradex::Waiting::yield, gradex::Waiting::sleep}) {
    gradex::Communicator comm{
        MPI_COMM_WORLD, {.timeout = std::chrono::seconds{60}, .waiting = waiting, .tuning = ""}};
    expect(comm.size() == 2, "the number of ranks");
    check_sums(comm);
    check_other_collectives(comm);
    check_errors(comm);
  }
  MPI_Finalize();
  return failures == 0 ? 0 : 1;
}
