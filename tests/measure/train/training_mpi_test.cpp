#include "collectives/catalogue.hpp"
#include "comm/runtime/session.hpp"
#include "measure/train/gradient_audit.hpp"
#include "measure/train/training_config.hpp"
#include "support/mpi_ranks.hpp"
#include "workload/logistic.hpp"

namespace gradex::test {
namespace {

class Training : public testing::Test {
 protected:
  /// No dedicated server, then the last rank, then the last two.
  std::vector<std::vector<int>> server_choices() const {
    std::vector<std::vector<int>> choices{{}};
    if (world->size() > 1) choices.push_back({world->size() - 1});
    if (world->size() > 3) choices.push_back({world->size() - 2, world->size() - 1});
    return choices;
  }

  std::unique_ptr<comm::World> world = comm::Session::world({.timeout = std::chrono::seconds{60}});
  measure::Device device{measure::ComputeKind::accelerator, world->waiter().mode()};
};

/// Parameter i counts the pushes of worker i mod W, so each worker sees for itself what it pulled.
class PushCounter final : public workload::Learner {
 public:
  explicit PushCounter(int workers) : workers_{workers} {}
  std::size_t parameters() const override {
    return static_cast<std::size_t>(workers_) * workers_ * 2;
  }
  void differentiate(std::span<const float> at, int worker, std::uint64_t step,
                     std::span<float> gradient) const override {
    for (std::size_t i = 0; i < at.size(); ++i) {
      const bool own = static_cast<int>(i % workers_) == worker;
      gradient[i] = own ? -1 : 0;
      miscounts += own && at[i] != static_cast<float>(step) ? 1 : 0;
      lead = std::max(lead, static_cast<double>(step) - at[i]);
    }
  }

  mutable double miscounts = 0;
  mutable double lead = 0;

 private:
  int workers_;
};

TEST_F(Training, EveryKernelAndServerMatchesOneProcess) {
  const workload::LogisticRegression learner{37, 4, 1};
  const measure::TrainingConfig config{
      .learner = learner, .steps = 6, .rate = 0.25, .snapshots = 1};
  const auto expect_match = [&](const measure::TrainingRun& run, std::string_view name) {
    EXPECT_EQ(run.wrong, "") << name;
    EXPECT_THAT(
        run.snapshots.at(0).parameters,
        testing::Pointwise(testing::DoubleNear(1e-6), measure::train_alone(config, run.workers)))
        << name;
  };
  for (const comm::Algorithm& algorithm : comm::catalogue()) {
    const bool applies = algorithm.serves(comm::Collective::allreduce) &&
                         (algorithm.name != "shared" || on_one_node()) &&
                         (algorithm.name != "ps-central" || world->size() > 1);
    if (!applies) continue;
    const comm::CollectiveArgs args{comm::Collective::allreduce,
                                    DataType::f32,
                                    37,
                                    0,
                                    {.algorithm = std::string{algorithm.name}}};
    expect_match(
        measure::train_by_allreduce(*world, config, device, comm::plan_exchange(*world, args)),
        algorithm.name);
  }
  for (const auto& servers : server_choices())
    expect_match(measure::train_on_servers(*world, config, device, servers), "servers");
}

TEST_F(Training, EveryPushIsAppliedOnceWithinTheBound) {
  for (const auto& servers : server_choices()) {
    for (const auto& [mode, bound] : {std::pair{records::TrainingMode::sync, 0},
                                      {records::TrainingMode::bounded, 0},
                                      {records::TrainingMode::bounded, 2},
                                      {records::TrainingMode::async, 1000}}) {
      const int workers = world->size() - static_cast<int>(servers.size());
      const PushCounter counter{workers};
      const measure::TrainingConfig config{counter,
                                           mode,
                                           bound,
                                           6,
                                           static_cast<double>(workers),
                                           DataType::bf16,
                                           Seconds{1e-4},
                                           {.count = 1, .slowdown = 30},
                                           64};
      const measure::TrainingRun run = measure::train_on_servers(*world, config, device, servers);
      EXPECT_EQ(run.wrong, "");
      EXPECT_EQ(counter.miscounts, 0);
      // What workers saw, which the servers' own account must cover.
      EXPECT_LE(counter.lead, run.staleness.largest);
      EXPECT_LE(run.staleness.largest, bound);
      EXPECT_GE(std::accumulate(run.staleness.counts.begin(), run.staleness.counts.end(), 0.0),
                6 * workers);
    }
  }
}

TEST_F(Training, TheAuditFindsALostOrDoubledPush) {
  const float gradient = 0.5F;
  for (const int extra : {-1, 0, 1}) {
    measure::GradientAudit audit{1, -1};
    audit.note_gradient(DataType::f32, reinterpret_cast<const std::byte*>(&gradient));
    const float parameter = -gradient * static_cast<float>(world->size() + extra);
    if (world->rank() == 0) audit.note_parameters({0, 1}, {&parameter, 1});
    EXPECT_EQ(audit.check(*world, 0).empty(), extra == 0);
  }
}

}  // namespace
}  // namespace gradex::test
