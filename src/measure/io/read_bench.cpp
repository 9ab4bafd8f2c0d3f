#include "measure/io/read_bench.hpp"

#include <cmath>
#include <ctime>
#include <numeric>

#include "core/errors.hpp"
#include "core/random.hpp"
#include "measure/io/storage/bottleneck.hpp"
#include "topology/host/affinity.hpp"

namespace gradex::measure {
namespace {

constexpr double min_steps = 10;
constexpr double max_fitted_steps = 1000;

Seconds process_cpu_time() { return Seconds{static_cast<double>(std::clock()) / CLOCKS_PER_SEC}; }

}  // namespace

std::size_t cache_bytes_for(const CacheSize& cache, const InputData& data, int ranks) {
  const std::size_t shard = data.shard().bytes({0, data.shard().size()});
  if (cache.bytes)
    return *cache.bytes >= data.bytes() ? shard : std::min(*cache.bytes / ranks, shard);
  return std::llround(cache.share * static_cast<double>(shard));
}

ReadBench::ReadBench(StorageContext& context, const InputData& data, Trainer& trainer,
                     IoStrategy strategy)
    : context_{context},
      options_{context.options()},
      world_{context.job().world()},
      data_{data},
      trainer_{trainer},
      fetch_method_{fetch_method_for(strategy)},
      requests_{context.data(), data.shard(), fetch_method_, &context.scratch(),
                context.temporary_prefix()} {
  if (fetch_method_ != FetchMethod::packed) return;
  Store& scratch = context.scratch().store();
  require_room(world_, scratch, requests_.packed_bytes(), "the packed samples",
               "name another --scratch");
  // Packing is a cost of the strategy, so it gets the same time to first byte.
  context.slow_down(std::nullopt);
  const StoreTraffic before = context.traffic();
  const Seconds time = context.run(requests_.pack_tasks(), "packing");
  context.run_on_each_rank([&] { scratch.flush(); }, "flushing the packs");
  auto bytes = static_cast<double>(requests_.packed_bytes());
  world_.sum_over_ranks({&bytes, 1});
  packing_ = {time, (context.traffic() - before).requests, static_cast<std::size_t>(bytes)};
}

FetchMethod ReadBench::fetch_method_for(IoStrategy strategy) {
  if (strategy == IoStrategy::single) return FetchMethod::single;
  bool composes = false;
  context_.full_speed();
  context_.run_on_first_rank(
      [&] {
        composes = can_compose(context_.data(), context_.scratch(), context_.temporary_prefix());
      },
      "trying to compose");
  world_.broadcast(std::span{&composes, 1});
  return composes ? FetchMethod::compose : FetchMethod::packed;
}

std::size_t ReadBench::largest_shard() const {
  return ceil_div<std::size_t>(data_.samples(), world_.size());
}

std::uint64_t ReadBench::next_seed() {
  return mix64(mix64(options_.seed) + seeds_used_++) + world_.rank();
}

void ReadBench::require_each_sample_once(const DataLoader& loader) const {
  std::vector<double> sums;
  for (const DataLoader::EpochTotals& epoch : loader.epochs())
    sums.insert(sums.end(),
                {static_cast<double>(epoch.samples), static_cast<double>(epoch.fingerprints)});
  world_.sum_over_ranks(sums);
  for (std::size_t i = 0; i < sums.size(); i += 2) {
    if (sums[i] != static_cast<double>(data_.samples()) || sums[i + 1] != data_.fingerprint())
      fail<comm::AgreedError>("epoch {} did not deliver each sample once: it had {} of {}",
                              i / 2 + 1, sums[i], data_.samples());
  }
}

const ReadBench::ReadOnlyRate& ReadBench::measure_read_only(std::optional<double> bandwidth) {
  if (const auto known = read_only_.find(bandwidth); known != read_only_.end())
    return known->second;
  const SampleCache none{requests_, 0};
  const Seconds cpu_before = process_cpu_time();
  const auto began = Clock::now();
  const auto pass = [&](int epochs) {
    DataLoader loader{requests_, none, epochs, next_seed()};
    const Seconds time = context_.run(loader.tasks(), "reading without training");
    require_each_sample_once(loader);
    return time / epochs;
  };
  Seconds epoch = pass(1);
  // Start-up and drain dominate a short epoch, so several are timed together.
  if (const double more = options_.budget / epoch; more >= 2)
    epoch = pass(static_cast<int>(std::min(more, max_fitted_steps)));
  const double cpus = (process_cpu_time() - cpu_before) / (Clock::now() - began);
  return read_only_[bandwidth] = {
             static_cast<double>(data_.samples()) / epoch.count(),
             world_.max_over_ranks(cpus / static_cast<double>(topology::allowed_cpus().size()))};
}

int ReadBench::epochs_for(int batch, Seconds step) const {
  if (options_.epochs) return *options_.epochs;
  const double steps =
      std::clamp(options_.budget / std::max(step, Seconds{1e-6}), min_steps, max_fitted_steps);
  return static_cast<int>(std::ceil(steps * batch / static_cast<double>(largest_shard())));
}

ReadBench::Steps ReadBench::train(const SampleCache& cache, int batch, int epochs) {
  DataLoader loader{requests_, cache, epochs, next_seed()};
  const ElementRange longest{0, epochs * largest_shard()};
  // The prefetch limit allows a request from each reader, however small the batches are.
  const auto ahead_of = [&](std::size_t step) {
    return std::max(loader.tasks_for((step + options_.prefetch) * batch),
                    loader.tasks_for(step * batch) + options_.readers);
  };
  Steps steps;
  world_.barrier();
  ThreadPool readers{options_.readers, loader.tasks(), ahead_of(0)};
  Clock::time_point last_end;
  std::vector<double> negated_waits;
  for (std::size_t step = 0; !longest.piece(step, batch).empty(); ++step) {
    context_.await(readers, loader.tasks_for((step + 1) * batch), "training");
    const Seconds waiting = Clock::now() - last_end;
    readers.allow(ahead_of(step + 1));
    const std::size_t taken = longest.piece(step, batch).count;
    const Seconds compute = options_.compute_per_sample * static_cast<double>(taken);
    trainer_.step(compute);
    const auto now = Clock::now();
    const Seconds length = now - std::exchange(last_end, now);
    // A short last batch is skipped, since it would overstate the storage's throughput.
    if (step == 0 || std::cmp_less(taken, batch)) continue;
    steps.total += length;
    steps.compute += compute;
    negated_waits.push_back(-waiting.count());
    steps.samples += static_cast<double>(
        ElementRange{0, epochs * data_.shard().size()}.piece(step, batch).count);
    steps.whole_us.push_back(1e6 * length.count());
  }
  require_each_sample_once(loader);
  world_.sum_over_ranks({&steps.samples, 1});
  world_.max_over_ranks(steps.whole_us);
  // The minimum wait is that of the slowest rank, and so includes no wait for other ranks.
  world_.max_over_ranks(negated_waits);
  steps.waiting = Seconds{-std::accumulate(negated_waits.begin(), negated_waits.end(), 0.0)};
  steps.total = Seconds{world_.max_over_ranks(steps.total.count())};
  return steps;
}

void ReadBench::measure(const CacheSize& cache_size, std::optional<double> bandwidth, int batch,
                        records::IoResult& row) {
  SampleCache cache{requests_, cache_bytes_for(cache_size, data_, world_.size())};
  context_.full_speed();
  context_.run(cache.fill_tasks(), "filling the cache");
  auto cached = static_cast<double>(cache.bytes());
  world_.sum_over_ranks({&cached, 1});
  const double uncached_share = 1 - cached / static_cast<double>(data_.bytes());

  context_.slow_down(bandwidth);
  const ReadOnlyRate read_only = measure_read_only(bandwidth);
  const double step_samples = static_cast<double>(batch) * world_.size();
  const double sample_bytes =
      static_cast<double>(data_.bytes()) / static_cast<double>(data_.samples());
  const Seconds compute = options_.compute_per_sample * batch;
  const Seconds reading{uncached_share * step_samples / read_only.samples_per_s};
  const int epochs = epochs_for(batch, std::max(compute, reading));
  const StoreTraffic before = context_.traffic();
  const Steps steps = train(cache, batch, epochs);
  const StoreTraffic traffic = context_.traffic() - before;

  const double utilization = steps.compute / steps.total;
  const double waiting_share = std::min(steps.waiting / steps.total, 1 - utilization);
  const double step_us = 1e6 * steps.total.count() * step_samples / steps.samples;
  const records::Summary spread = records::summarize(steps.whole_us);
  row.method = fetching_names[fetch_method_];
  row.epochs = epochs;
  row.samples_per_s = steps.samples / steps.total.count();
  row.accelerator_utilization = utilization;
  row.passes = utilization >= options_.workload.passing_utilization;
  row.verified = true;
  row.bound = step_bottleneck(utilization, waiting_share, 1e6 * reading.count() / step_us,
                              trainer_.exchanges());
  row.step_us = step_us;
  row.input_wait_us = step_us * waiting_share;
  row.exposed_us = std::max(step_us * (1 - utilization - waiting_share), 0.0);
  row.storage_step_us = 1e6 * reading.count();
  row.min_us = std::min(spread.min, step_us);
  row.ci_low_us = std::max(step_us - spread.mean_margin, row.min_us);
  row.ci_high_us = step_us + spread.mean_margin;
  row.mean_margin_us = spread.mean_margin;
  row.iterations = spread.samples;
  row.cached_share = 1 - uncached_share;
  row.read_samples_per_s = read_only.samples_per_s;
  row.read_gbs = read_only.samples_per_s * sample_bytes / 1e9;
  row.read_cpu_share = read_only.cpu_share;
  row.requests = traffic.requests;
  row.storage_bytes = traffic.bytes;
  row.retries = traffic.retries;
  row.page_cache = (packing_ ? context_.scratch().store() : context_.data()).page_cache();
  if (compute.count() > 0)
    row.needed_gbs =
        wanted_utilization * uncached_share * step_samples * sample_bytes / compute.count() / 1e9;
  if (!packing_) return;
  row.packing_us = 1e6 * packing_->time.count();
  row.packing_requests = packing_->requests;
  row.packing_bytes = packing_->bytes;
}

}  // namespace gradex::measure
