// The public API checks its arguments here, and context.hpp does the rest.
#include "comm/reduce/data_type.hpp"
#include "comm/runtime/context.hpp"
#include "comm/runtime/mpi_handle.hpp"
#include "comm/runtime/shared_region.hpp"
#include "core/ranges.hpp"
#include "core/units.hpp"
#include "gradex/gradex.hpp"

namespace gradex {
namespace detail {

namespace {

void check_buffers(const comm::CollectiveArgs& args, std::span<const std::byte> input,
                   std::span<std::byte> data) {
  const std::size_t element = comm::size_of(args.type);
  if (data.size() != args.count * element) {
    fail("the plan is for {} elements, and the buffer has {}", args.count, data.size() / element);
  }
  if (args.collective != comm::Collective::alltoall) {
    if (!input.empty())
      fail("{} works in place; pass one buffer", comm::collective_names[args.collective]);
    return;
  }
  const auto addresses = [](std::span<const std::byte> bytes) {
    return Range<std::uintptr_t>{reinterpret_cast<std::uintptr_t>(bytes.data()), bytes.size()};
  };
  if (input.size() != data.size() || addresses(input).overlaps(addresses(data))) {
    fail("an all-to-all needs separate input and output buffers of {} elements", args.count);
  }
}

}  // namespace

void AnyPlan::begin(std::span<const std::byte> input, std::span<std::byte> data, bool finish) {
  check_buffers(state_->args(), input, data);
  const comm::Buffers buffers{data.data(), input.empty() ? nullptr : input.data()};
  finish ? state_->run(buffers) : state_->start(buffers);
}

bool AnyPlan::test() { return state_->test(); }

void AnyPlan::wait() { state_->wait(); }

const PlanInfo& AnyPlan::info() const { return state_->info(); }

Share AnyPlan::share(int rank) const {
  const ElementRange range = state_->share(rank);
  return {range.first, range.count};
}

}  // namespace detail

Communicator::Communicator(MPI_Comm communicator, const CommunicatorOptions& options) {
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (initialized == 0 || comm::mpi_is_finalized())
    fail("call MPI_Init before making a Communicator");
  int between_groups = 0;
  if (communicator != MPI_COMM_NULL) MPI_Comm_test_inter(communicator, &between_groups);
  if (communicator == MPI_COMM_NULL || between_groups != 0)
    fail("gradex needs an intracommunicator");
  context_ = std::make_shared<detail::Context>(communicator, options);
}

int Communicator::rank() const { return context_->world().rank(); }
int Communicator::size() const { return context_->world().size(); }

detail::AnyPlan Communicator::plan_any(detail::Operation operation, DataType type,
                                       std::size_t count, int root, const PlanOptions& options) {
  static_assert(static_cast<int>(detail::Operation::alltoall) ==
                static_cast<int>(comm::Collective::alltoall));
  const comm::CollectiveArgs args{static_cast<comm::Collective>(operation), type, count, root,
                                  options};
  try {
    return detail::AnyPlan{std::make_shared<detail::PlanState>(context_, args)};
  } catch (const Unsupported& reason) {
    fail<Unsupported>("{} cannot run: {}", options.algorithm, reason.what());
  }
}

std::shared_ptr<void> Communicator::allocate_any(DataType type, std::size_t count) {
  return context_->use([&](comm::World& world) {
    world.require_same(fmt::format("{} {}", count, comm::data_type_names[type]), "buffer length");
    if (count > GiB * MiB) fail<Unsupported>("{} elements are past the limit of 2^50", count);
    return comm::allocate_shared(world, count * comm::size_of(type));
  });
}

}  // namespace gradex
