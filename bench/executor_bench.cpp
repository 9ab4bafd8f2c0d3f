// Measures the executor's overhead: its butterfly against the same one written directly in MPI.
#include <bit>

#include "comm/reduce/kernels.hpp"
#include "core/errors.hpp"
#include "planned.hpp"

namespace gradex::bench {
namespace {

void plain_mpi_butterfly(const comm::World& world, std::span<float> data,
                         std::span<float> scratch) {
  const auto count = static_cast<int>(data.size());
  auto* const total = reinterpret_cast<std::byte*>(data.data());
  const std::array<const std::byte*, 2> operands{total, std::as_bytes(scratch).data()};
  for (int distance = 1; distance < world.size(); distance *= 2) {
    const int partner = world.rank() ^ distance;
    MPI_Sendrecv(data.data(), count, MPI_FLOAT, partner, 0, scratch.data(), count, MPI_FLOAT,
                 partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    comm::sum(DataType::f32, operands, {&total, 1}, data.size());
  }
}

std::vector<Case> make_cases(comm::World& world) {
  if (!std::has_single_bit(static_cast<unsigned>(world.size()))) {
    fail("the number of ranks must be a power of two");
  }
  std::vector<Case> cases;
  add_allreduce_cases(cases, world, "straight", [&](std::size_t count) {
    auto scratch = std::make_shared<std::vector<float>>(count);
    return [&world, scratch](std::span<float> data) { plain_mpi_butterfly(world, data, *scratch); };
  });
  add_planned_cases(cases, world, "executor-whole", {.algorithm = "butterfly", .segment_bytes = 0});
  add_planned_cases(cases, world, "executor", {.algorithm = "butterfly"});
  return cases;
}

}  // namespace
}  // namespace gradex::bench

int main(int argc, char** argv) {
  return gradex::bench::run_in_lockstep(argc, argv, gradex::bench::make_cases);
}
