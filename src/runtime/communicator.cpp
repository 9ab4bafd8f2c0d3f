#include <cstring>

#include "core/ranges.hpp"
#include "core/units.hpp"
#include "gradex/gradex.hpp"
#include "reduce/data_type.hpp"
#include "runtime/mpi_handle.hpp"
#include "runtime/planner.hpp"
#include "runtime/shared_region.hpp"

namespace gradex {
namespace detail {

struct Context {
  Context(MPI_Comm communicator, const CommunicatorOptions& options)
      : world{duplicate(communicator), options} {
    world.load_tuning(options.tuning);
  }

  /// Polls every started plan, since another rank may be waiting on any of them.
  Poll progress(const PlanState& wanted);

  World world;
  std::vector<PlanState*> plans;
  int started = 0;
  bool timed_out = false;
};

struct PlanState {
  PlanState(std::shared_ptr<Context> owner, Order what)
      : context{std::move(owner)},
        order{std::move(what)},
        planned{plan_exchange(context->world, order)} {
    context->plans.push_back(this);
  }
  PlanState(const PlanState&) = delete;
  PlanState& operator=(const PlanState&) = delete;

  ~PlanState() {
    try {
      if (!context->timed_out && !mpi_is_finalized()) wait();
    } catch (const std::exception&) {
      context->timed_out = true;
    }
    std::erase(context->plans, this);
  }

  ElementRange share(int rank) const {
    return ElementRange{0, order.count}.part(rank, context->world.size());
  }

  void deliver() const {
    const ElementRange mine = share(context->world.rank());
    if (!planned.result_at_front || mine.empty()) return;
    const std::size_t element = size_of(order.type);
    std::memmove(data + mine.first * element, data, mine.count * element);
  }

  template <class Action>
  void noting_timeout(const Action& action) {
    if (context->timed_out) fail<Error>("the communicator has timed out and cannot be used again");
    try {
      action();
    } catch (const Timeout&) {
      context->timed_out = true;
      throw;
    }
  }

  void wait() {
    if (!started) return;
    noting_timeout([this] {
      context->world.waiter().until_done([this] { return context->progress(*this); },
                                         [this] { return planned.exchange->awaited_rank(); });
    });
  }

  std::shared_ptr<Context> context;
  Order order;
  PlannedExchange planned;
  std::byte* data = nullptr;
  bool started = false;
};

Poll Context::progress(const PlanState& wanted) {
  Poll overall = Poll::idle;
  for (PlanState* plan : plans) {
    if (!plan->started) continue;
    const Poll found = plan->planned.exchange->poll();
    if (found == Poll::done) {
      plan->started = false;
      --started;
      plan->deliver();
    }
    overall = either(overall, found);
  }
  return wanted.started ? overall : Poll::done;
}

namespace {

void check_buffers(const Order& order, std::span<const std::byte> input,
                   std::span<std::byte> data) {
  const std::size_t element = size_of(order.type);
  if (data.size() != order.count * element) {
    fail("the plan is for {} elements, and the buffer has {}", order.count, data.size() / element);
  }
  if (order.collective != Collective::alltoall) {
    if (!input.empty())
      fail("{} works in place; pass one buffer", collective_names[order.collective]);
    return;
  }
  const auto addresses = [](std::span<const std::byte> bytes) {
    return Range<std::uintptr_t>{reinterpret_cast<std::uintptr_t>(bytes.data()), bytes.size()};
  };
  if (input.size() != data.size() || addresses(input).overlaps(addresses(data))) {
    fail("an all-to-all needs separate input and output buffers of {} elements", order.count);
  }
}

}  // namespace

void AnyPlan::begin(std::span<const std::byte> input, std::span<std::byte> data, bool finish) {
  PlanState& plan = *state_;
  check_buffers(plan.order, input, data);
  const Buffers buffers{data.data(), input.empty() ? nullptr : input.data()};
  plan.noting_timeout([&] {
    if (plan.started) fail("the plan is already started; call wait() first");
    plan.data = data.data();
    // MPI's blocking and nonblocking collectives do not match, so run() must always be the former.
    if (finish && (plan.context->started == 0 || plan.planned.info.transport == "library")) {
      plan.planned.exchange->run(buffers, plan.context->world.waiter());
      return plan.deliver();
    }
    plan.planned.exchange->start(buffers);
    plan.started = true;
    ++plan.context->started;
  });
  if (finish) plan.wait();
}

bool AnyPlan::test() {
  // A poll is one small step, and the caller should not need a call for each.
  constexpr int most_steps = 16;
  Poll found = Poll::moved;
  for (int step = 0; step < most_steps && found == Poll::moved; ++step) {
    found = state_->context->progress(*state_);
  }
  return found == Poll::done;
}

void AnyPlan::wait() { state_->wait(); }

const PlanInfo& AnyPlan::info() const { return state_->planned.info; }

Share AnyPlan::share(int rank) const {
  if (rank < 0 || rank >= state_->context->world.size()) fail("there is no rank {}", rank);
  const ElementRange range = state_->share(rank);
  return {range.first, range.count};
}

}  // namespace detail

Communicator::Communicator(MPI_Comm communicator, const CommunicatorOptions& options) {
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (initialized == 0 || mpi_is_finalized()) fail("call MPI_Init before making a Communicator");
  int between_groups = 0;
  if (communicator != MPI_COMM_NULL) MPI_Comm_test_inter(communicator, &between_groups);
  if (communicator == MPI_COMM_NULL || between_groups != 0)
    fail("gradex needs an intracommunicator");
  context_ = std::make_shared<detail::Context>(communicator, options);
}

int Communicator::rank() const { return context_->world.rank(); }
int Communicator::size() const { return context_->world.size(); }

detail::AnyPlan Communicator::plan_any(detail::Operation operation, DataType type,
                                       std::size_t count, int root, const PlanOptions& options) {
  static_assert(static_cast<int>(detail::Operation::alltoall) ==
                static_cast<int>(Collective::alltoall));
  const Order order{static_cast<Collective>(operation), type, count, root, options};
  try {
    return detail::AnyPlan{std::make_shared<detail::PlanState>(context_, order)};
  } catch (const Unsupported& reason) {
    fail<Unsupported>("{} cannot run: {}", options.algorithm, reason.what());
  }
}

std::shared_ptr<void> Communicator::allocate_any(DataType type, std::size_t count) {
  context_->world.require_same(fmt::format("{} {}", count, data_type_names[type]), "buffer length");
  if (count > GiB * MiB) fail<Unsupported>("{} elements are past the limit of 2^50", count);
  return allocate_shared(context_->world, count * size_of(type));
}

}  // namespace gradex
