#include <dlfcn.h>
#include <gtest/gtest.h>
#include <mpi.h>

#include <array>
#include <fstream>
#include <thread>
#include <vector>

namespace {

thread_local const void* library_output = nullptr;

int rank_in(MPI_Comm communicator) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

int size_of(MPI_Comm communicator) {
  int size = 0;
  MPI_Comm_size(communicator, &size);
  return size;
}

MPI_Comm copy_of_world() {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  return copy;
}

/// Checks one sum, and says whether gradex did it.
template <class T>
bool sums_right(MPI_Datatype type, int count, bool in_place,
                MPI_Comm communicator = MPI_COMM_WORLD) {
  const int rank = rank_in(communicator);
  const int ranks = size_of(communicator);
  // One element more at each end, which leaves the vectors unaligned and shows an overrun.
  std::vector<T> input(count + 2, -7);
  std::vector<T> wanted = input;
  for (int i = 1; i <= count; ++i) {
    const int own = (i + count) % 251 * (rank + 1);
    input[i] = static_cast<T>(own);
    const int total = (i + count) % 251 * ranks * (ranks + 1) / 2;
    wanted[i] = static_cast<T>(total);
  }
  const std::vector<T> given = input;
  std::vector<T> output = in_place ? input : std::vector<T>(count + 2, -7);
  library_output = nullptr;
  EXPECT_EQ(MPI_Allreduce(in_place ? MPI_IN_PLACE : &input[1], &output[1], count, type, MPI_SUM,
                          communicator),
            MPI_SUCCESS);
  EXPECT_TRUE(output == wanted && input == given) << count << (in_place ? " in place" : "");
  return library_output != &output[1];
}

double megabytes_resident() {
  double pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages >> pages;
  return pages * 4096 / 1e6;
}

TEST(Preloaded, SumsInPlaceAndOutOfPlace) {
  for (const int count : {1, 7, 14, 15, 511, 1025, 2049, 8193, 40'001, 300'007}) {
    for (const bool in_place : {true, false}) {
      EXPECT_TRUE(sums_right<float>(MPI_FLOAT, count, in_place));
      EXPECT_TRUE(sums_right<double>(MPI_DOUBLE, count, in_place));
      EXPECT_TRUE(sums_right<int>(MPI_INT, count, in_place));
    }
  }
}

TEST(Preloaded, LeavesAllElseToTheLibrary) {
  EXPECT_FALSE(sums_right<long long>(MPI_LONG_LONG, 100, false));
  EXPECT_FALSE(sums_right<float>(MPI_FLOAT, 0, false));
  EXPECT_FALSE(sums_right<float>(MPI_FLOAT, 9, false, MPI_COMM_SELF));
  int highest = rank_in(MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  EXPECT_EQ(library_output, &highest);
  EXPECT_EQ(highest, size_of(MPI_COMM_WORLD) - 1);

  const int side = rank_in(MPI_COMM_WORLD) % 2;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - side, 0, &between);
  const int one = 1;
  int others = 0;
  MPI_Allreduce(&one, &others, 1, MPI_INT, MPI_SUM, between);
  EXPECT_EQ(others, size_of(MPI_COMM_WORLD) - size_of(half));
  MPI_Comm_free(&between);
  MPI_Comm_free(&half);
}

TEST(Preloaded, FreedCommunicatorsMakeRoomForMore) {
  // Ranks 0 and 1 run out of room first, and the others must follow them.
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD) / 2, 0, &pair);
  sums_right<float>(MPI_FLOAT, 5, true, pair);
  std::vector<MPI_Comm> copies(70);
  int ours = 0;
  for (MPI_Comm& copy : copies) {
    copy = copy_of_world();
    ours += sums_right<float>(MPI_FLOAT, 5, true, copy) ? 1 : 0;
  }
  EXPECT_EQ(ours, 62);
  for (MPI_Comm& copy : copies) MPI_Comm_free(&copy);
  MPI_Comm_free(&pair);
  MPI_Comm another = copy_of_world();
  EXPECT_TRUE(sums_right<float>(MPI_FLOAT, 5000, true, another));
  MPI_Comm_free(&another);
}

TEST(Preloaded, EverChangingSizesTakeBoundedMemory) {
  MPI_Comm communicator = copy_of_world();
  std::vector<float> data(100'000);
  const auto sum_sizes_from = [&](int first) {
    for (int count = first; count < first + 400; ++count)
      MPI_Allreduce(MPI_IN_PLACE, data.data(), count, MPI_FLOAT, MPI_SUM, communicator);
    return megabytes_resident();
  };
  const double settled = sum_sizes_from(90'000);
  EXPECT_LT(sum_sizes_from(91'000) - settled, 20);
  for (int count = 1; count < 30'000; count += 997)
    sums_right<float>(MPI_FLOAT, count, count % 2 == 0, communicator);
  MPI_Comm_free(&communicator);
}

TEST(Preloaded, ThreadsSumOnCommunicatorsOfTheirOwn) {
  std::array communicators{copy_of_world(), copy_of_world(), copy_of_world()};
  std::vector<std::thread> threads;
  threads.reserve(communicators.size());
  for (MPI_Comm communicator : communicators) {
    threads.emplace_back([communicator] {
      for (int count = 1; count < 100'000; count *= 3)
        EXPECT_TRUE(sums_right<double>(MPI_DOUBLE, count, false, communicator));
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (MPI_Comm& communicator : communicators) MPI_Comm_free(&communicator);
}

TEST(Preloaded, OtherMessagesMoveWhileItWaits) {
  // Rank 1 joins the sum only after a send that rank 0 must take in while it waits there.
  std::vector<char> message(8 << 20);
  const auto length = static_cast<int>(message.size());
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank_in(MPI_COMM_WORLD) == 0)
    MPI_Irecv(message.data(), length, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
  if (rank_in(MPI_COMM_WORLD) == 1) {
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
    MPI_Ssend(message.data(), length, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
  }
  EXPECT_TRUE(sums_right<float>(MPI_FLOAT, 1, true));
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

TEST(Patient, ACommunicatorAndASizeAreOursOnceTheyRecur) {
  MPI_Comm communicator = copy_of_world();
  const auto calls_until_ours = [&](int count) {
    int calls = 1;
    while (calls < 100 && !sums_right<float>(MPI_FLOAT, count, false, communicator)) ++calls;
    return calls;
  };
  EXPECT_EQ(calls_until_ours(1 << 18), 10);
  EXPECT_EQ(calls_until_ours(1 << 19), 2);
  EXPECT_EQ(calls_until_ours(1 << 18), 1);
  MPI_Comm_free(&communicator);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): each library has its own.
extern "C" __attribute__((visibility("default"))) int PMPI_Allreduce(const void* input,
                                                                     void* output, int count,
                                                                     MPI_Datatype type,
                                                                     MPI_Op operation,
                                                                     MPI_Comm communicator) {
  static const auto real =
      reinterpret_cast<decltype(&PMPI_Allreduce)>(dlsym(RTLD_NEXT, "PMPI_Allreduce"));
  const int status = real(input, output, count, type, operation, communicator);
  library_output = output;
  return status;
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  testing::InitGoogleTest(&argc, argv);
  // The world is taken over first, whichever tests run.
  sums_right<float>(MPI_FLOAT, 1, true);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
