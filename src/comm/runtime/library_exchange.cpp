#include "comm/runtime/library_exchange.hpp"

#include <climits>

#include "comm/reduce/data_type.hpp"
#include "comm/reduce/kernels.hpp"
#include "comm/runtime/forced_algorithm.hpp"
#include "comm/runtime/mpi_handle.hpp"
#include "core/ranges.hpp"

namespace gradex::comm {
namespace {

MPI_Datatype mpi_type(DataType type) {
  if (size_of(type) == 2) return MPI_UINT16_T;
  if (type == DataType::i32) return MPI_INT32_T;
  return type == DataType::f32 ? MPI_FLOAT : MPI_DOUBLE;
}

template <DataType Type>
// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
void add_into(void* operand, void* total, int* count, MPI_Datatype* /*type*/) {
  auto* const target = static_cast<std::byte*>(total);
  const std::array<const std::byte*, 2> sources{static_cast<const std::byte*>(operand), target};
  sum(Type, sources, {&target, 1}, *count);
}

class LibraryExchange final : public Exchange {
 public:
  LibraryExchange(const World& world, const Problem& problem, DataType type, int count,
                  std::shared_ptr<MpiHandle> handle)
      : handle_{std::move(handle)},
        collective_{problem.collective},
        root_{problem.root},
        type_{mpi_type(type)},
        count_{count},
        even_{count % world.size() == 0} {
    for (int rank = 0; rank < world.size(); ++rank) {
      const auto share = Range<int>{0, count}.part(rank, world.size());
      counts_.push_back(share.count);
      starts_.push_back(share.first);
    }
    // MPI has no 16-bit floats, so it gets gradex's sums for them.
    if (type == DataType::f16) check_mpi(MPI_Op_create(add_into<DataType::f16>, 1, &sum_));
    if (type == DataType::bf16) check_mpi(MPI_Op_create(add_into<DataType::bf16>, 1, &sum_));
  }

  ~LibraryExchange() override {
    if (sum_ != MPI_SUM && !mpi_is_finalized()) MPI_Op_free(&sum_);
  }

  void run(Buffers buffers, const Waiter& /*waiter*/) override {
    check_mpi(call(buffers, [](auto blocking, auto /*nonblocking*/, auto... arguments) {
      return blocking(arguments...);
    }));
  }

  void start(Buffers buffers) override {
    check_mpi(call(buffers, [this](auto /*blocking*/, auto nonblocking, auto... arguments) {
      return nonblocking(arguments..., &request_);
    }));
  }

  Poll poll() override {
    int done = 0;
    check_mpi(MPI_Test(&request_, &done, MPI_STATUS_IGNORE));
    return done != 0 ? Poll::done : Poll::idle_in_library;
  }

  int awaited_rank() const override { return -1; }
  bool count_traffic(std::span<double> /*bytes_to_rank*/) const override { return false; }
  std::size_t scratch_bytes() const override { return 0; }

 private:
  /// Passes `invoke` the blocking and nonblocking MPI functions, and their common arguments.
  template <class Invoke>
  int call(Buffers buffers, const Invoke& invoke) const {
    const MPI_Comm world = handle_->get();
    std::byte* const data = buffers.data;
    const int share = counts_.front();
    switch (collective_) {
      case Collective::allreduce:
        return invoke(MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, data, count_, type_, sum_,
                      world);
      case Collective::reduce_scatter:
        return invoke(MPI_Reduce_scatter, MPI_Ireduce_scatter, MPI_IN_PLACE, data, counts_.data(),
                      type_, sum_, world);
      case Collective::allgather:
        return even_ ? invoke(MPI_Allgather, MPI_Iallgather, MPI_IN_PLACE, 0, type_, data, share,
                              type_, world)
                     : invoke(MPI_Allgatherv, MPI_Iallgatherv, MPI_IN_PLACE, 0, type_, data,
                              counts_.data(), starts_.data(), type_, world);
      case Collective::broadcast:
        return invoke(MPI_Bcast, MPI_Ibcast, data, count_, type_, root_, world);
      case Collective::alltoall:
        return invoke(MPI_Alltoall, MPI_Ialltoall, buffers.input, share, type_, data, share, type_,
                      world);
    }
    return MPI_ERR_OTHER;
  }

  std::shared_ptr<MpiHandle> handle_;
  Collective collective_;
  int root_;
  MPI_Datatype type_;
  int count_;
  bool even_;
  std::vector<int> counts_;
  std::vector<int> starts_;
  MPI_Op sum_ = MPI_SUM;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace

std::unique_ptr<Exchange> plan_library(const World& world, const Problem& problem, DataType type,
                                       std::size_t count, int open_mpi_id) {
  if (count > INT_MAX) fail<Unsupported>("MPI's calls take at most {} elements", INT_MAX);
  // A communicator of its own lets plans be started in any order.
  auto handle = open_mpi_id == 0 ? duplicate(world.handle().get())
                                 : with_forced_allreduce(world, open_mpi_id, count, size_of(type));
  return std::make_unique<LibraryExchange>(world, problem, type, static_cast<int>(count),
                                           std::move(handle));
}

}  // namespace gradex::comm
