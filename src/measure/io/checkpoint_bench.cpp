#include "measure/io/checkpoint_bench.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/random.hpp"
#include "measure/io/storage/checkpoint.hpp"

namespace gradex::measure {
namespace {

std::optional<Checkpoint> latest_checkpoint(StorageContext& context) {
  std::optional<Checkpoint> latest;
  context.run_on_each_rank([&] { latest = Checkpoint::find(context.scratch().store()); },
                           "looking for a checkpoint");
  context.job().world().require_same(
      latest ? fmt::format("checkpoint {}", latest->generation) : "none", "folder, shared by all");
  return latest;
}

}  // namespace

std::vector<records::Record> measure_checkpoint(StorageContext& context,
                                                std::optional<double> bandwidth,
                                                const records::StorageRow& common) {
  const comm::World& world = context.job().world();
  Temporaries& written = context.scratch();
  Store& store = written.store();
  context.full_speed();
  const std::optional<Checkpoint> earlier = latest_checkpoint(context);
  if (earlier) {
    const ElementRange parts =
        ElementRange{0, earlier->checksums.size()}.part(world.rank(), world.size());
    context.run(earlier->load_tasks(store, parts, {}), "checking the earlier checkpoint");
  }

  Checkpoint next{earlier ? earlier->generation + 1 : 1, static_cast<std::size_t>(world.size()),
                  context.options().checkpoint_bytes};
  const std::shared_ptr<std::byte> memory =
      allocate_buffer(context.job().world(), BufferKind::private_memory, next.bytes_per_rank);
  const std::span state{memory.get(), next.bytes_per_rank};
  fill_seeded(state, mix64(mix64(context.options().seed) + next.generation) + world.rank());
  const std::uint64_t saved = checksum_of(state);

  context.slow_down(bandwidth);
  std::vector<std::uint64_t> sums;
  Seconds saving =
      context.run(next.save_tasks(world.rank(), state, sums, written), "saving a checkpoint");
  for (const std::string& of_rank : world.gather(encode_checksums(sums))) {
    for (const std::uint64_t sum : decode_checksums(of_rank)) next.checksums.push_back(sum);
  }
  // A commit that seems to fail may have happened, so its parts must stay from here on.
  written.keep_all();
  saving += context.run_on_first_rank([&] { next.commit(store); }, "committing the checkpoint");

  std::fill(state.begin(), state.end(), std::byte{});
  const std::optional<Checkpoint> found = latest_checkpoint(context);
  if (!found || found->checksums != next.checksums)
    fail<comm::AgreedError>("{} is not the checkpoint just saved; is another run using it?",
                            store.name(Checkpoint::folder()));
  const Seconds loading =
      context.run(found->load_tasks(store, {world.rank() * sums.size(), sums.size()}, state),
                  "loading the checkpoint");
  world.collective_try([&] {
    if (checksum_of(state) != saved)
      fail<Error>("rank {} loaded another state than it saved", world.rank());
  });

  std::vector<records::Record> rows;
  const std::size_t bytes = next.bytes_per_rank * next.ranks;
  for (const auto& [mode, time] : {std::pair{"save", saving}, {"load", loading}}) {
    records::CheckpointResult row{common, bytes, next.generation, 1e6 * time.count()};
    row.mode = mode;
    row.bandwidth_gbs = static_cast<double>(bytes) / time.count() / 1e9;
    row.earlier_verified = earlier.has_value();
    row.page_cache = store.page_cache();
    row.verified = true;
    rows.emplace_back(row);
  }
  return rows;
}

}  // namespace gradex::measure
