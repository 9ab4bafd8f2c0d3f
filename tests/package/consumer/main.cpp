#include <gradex/gradex.hpp>

#include <algorithm>
#include <iostream>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  gradex::Communicator comm{MPI_COMM_WORLD};
  constexpr std::size_t count = 100'000;

  std::vector<float> data(count, 1.5F);
  auto plan = comm.plan_allreduce<float>(count, {.algorithm = "butterfly"});
  plan.run(std::span<float>{data.data(), count});

  auto buffer = comm.allocate<gradex::Half>(count);
  std::fill_n(buffer.data(), count, gradex::Half::from(2));
  comm.plan_allreduce<gradex::Half>(count).run(buffer.span());

  if (comm.rank() == 0)
    std::cout << data.back() << ' ' << static_cast<float>(buffer.span().back()) << '\n';
  MPI_Finalize();
}
