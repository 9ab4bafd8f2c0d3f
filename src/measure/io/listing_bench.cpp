#include "measure/io/listing_bench.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex::measure {
namespace {

constexpr std::size_t max_listings = 5;

void require_same_keys(const std::vector<Object>& found, const std::vector<Object>& wanted,
                       const Store& store, int workers) {
  const auto [extra, lost] =
      std::mismatch(found.begin(), found.end(), wanted.begin(), wanted.end());
  if (extra == found.end() && lost == wanted.end()) return;
  const bool is_lost = extra == found.end() || (lost != wanted.end() && lost->key < extra->key);
  fail<Error>("{} is {} in a listing by {}", store.name((is_lost ? lost : extra)->key),
              is_lost ? "missing" : "unexpected, or of another size,", counted(workers, "worker"));
}

}  // namespace

std::vector<records::Record> measure_listing(StorageContext& context, const InputData& data,
                                             const records::StorageRow& common) {
  const comm::World& world = context.job().world();
  const SyntheticDataSet* seeded = data.seeded();
  std::optional<std::vector<Object>> wanted;
  if (seeded) wanted = seeded->shard({0, world.rank() == 0 ? seeded->samples : 0}).objects;

  context.slow_down(std::nullopt);
  const std::array workers{1, context.options().list_workers};
  std::array<std::vector<double>, 2> times_us;
  std::array<std::size_t, 2> pages{};
  for (Seconds spent{}; times_us[0].empty() ||
                        (spent < context.options().budget && times_us[0].size() < max_listings);) {
    for (const int way : {0, 1}) {
      const StoreTraffic before = context.traffic();
      const Listed listed =
          list_objects(context, seeded ? seeded->samples_prefix() : "", workers[way]);
      pages[way] = (context.traffic() - before).requests;
      if (!wanted) wanted = listed.objects;
      world.collective_try(
          [&] { require_same_keys(listed.objects, *wanted, context.data(), workers[way]); });
      times_us[way].push_back(1e6 * listed.time.count());
      spent += listed.time;
    }
  }
  const double keys = world.max_over_ranks(static_cast<double>(wanted->size()));
  std::vector<records::Record> rows;
  for (const int way : {0, 1}) {
    const records::Summary time = records::summarize(times_us[way]);
    records::ListingResult row{common,     workers[way], static_cast<std::size_t>(keys),
                               pages[way], time.samples, time.median};
    row.mode = way == 0 ? "sequential" : "parallel";
    row.keys_per_s = 1e6 * keys / time.median;
    row.speedup = records::summarize(times_us[0]).median / time.median;
    row.verified = true;
    rows.emplace_back(row);
  }
  return rows;
}

}  // namespace gradex::measure
