#include "measure/io/input_data.hpp"

#include <algorithm>
#include <sstream>

#include "core/errors.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "measure/io/storage/checkpoint.hpp"
#include "measure/io/storage/listing.hpp"
#include "measure/io/storage/request_groups.hpp"

namespace gradex::measure {
namespace {

double total_over_ranks(const comm::World& world, std::size_t own) {
  auto total = static_cast<double>(own);
  world.sum_over_ranks({&total, 1});
  return total;
}

bool holds_other_samples(const Store& store) {
  const Pager pager = store.pager("");
  for (KeyRange rest;;) {
    const Page page = pager(rest);
    if (std::any_of(page.objects.begin(), page.objects.end(), is_sample)) return true;
    if (!page.more) return false;
    rest = {page.objects.empty() ? rest.after : page.objects.back().key, {}, page.token};
    if (rest.after.starts_with(own_prefix)) rest = {std::string{own_prefix} + "~"};
  }
}

}  // namespace

Listed list_objects(StorageContext& context, const std::string& prefix, int workers) {
  Listing listing{context.data(), prefix, workers};
  const Seconds time = context.run(context.job().world().rank() == 0 ? listing.tasks() : Tasks{},
                                   "listing", workers);
  return {listing.take_objects(), time};
}

void require_room(const comm::World& world, const Store& store, std::size_t bytes,
                  std::string_view what, std::string_view remedy) {
  const auto total = static_cast<std::size_t>(total_over_ranks(world, bytes));
  world.collective_try([&] {
    if (const auto room = store.free_bytes(); room && total > *room) {
      fail<Error>("the disk is too full for {}: that takes {}, and {} has {} free; {}", what,
                  format_size(total), store.name(), format_size(*room), remedy);
    }
  });
}

InputData::InputData(StorageContext& context) : context_{context}, world_{context.job().world()} {
  const IoOptions& options = context.options();
  if (find_origin() == DataOrigin::own) {
    choose_own_samples();
  } else {
    samples_ = options.samples.value_or(options.workload.samples_per_rank * world_.size());
    seeded_ = {samples_, options.sample_bytes.value_or(options.workload.sample_bytes),
               options.seed};
    mine_ = ElementRange{0, samples_}.part(world_.rank(), world_.size());
    shard_ = seeded_->shard(mine_);
    context.run_on_first_rank(
        [&] { exists_ = find_object(context.data(), seeded_->checksums().key).has_value(); },
        "looking for the data");
    world_.broadcast(std::span{&exists_, 1});
  }
  if (samples_ < static_cast<std::size_t>(world_.size()))
    fail("{} cannot be divided among {}; every rank needs at least one",
         counted(samples_, "sample"), counted(world_.size(), "rank"));
  bytes_ = static_cast<std::size_t>(total_over_ranks(world_, shard_.bytes({0, shard_.size()})));
  if (!exists_ && options.touches_samples())
    require_room(world_, context.data(), shard_.bytes({0, shard_.size()}), "the data set",
                 "lower --samples or --sample-size");
}

DataOrigin InputData::find_origin() {
  DataOrigin origin = context_.options().origin;
  if (origin != DataOrigin::automatic) return origin;
  context_.run_on_first_rank(
      [&] {
        const Store& store = context_.data();
        if (!holds_other_samples(store)) {
          origin = DataOrigin::generated;
        } else if (store.pager(SyntheticDataSet::common_prefix())({}).objects.empty()) {
          origin = DataOrigin::own;
        }
      },
      "looking for the data");
  world_.broadcast(std::span{&origin, 1});
  if (origin == DataOrigin::automatic)
    fail(
        "{} holds both seeded data and other files; say which to read with --data own or --data "
        "generated",
        context_.data().name());
  return origin;
}

void InputData::choose_own_samples() {
  const IoOptions& options = context_.options();
  const std::string place = context_.data().name();
  constexpr std::string_view to_generate =
      "to generate data, name an empty folder or add --data generated";
  if (options.sample_bytes)
    fail("{} has files of its own, to which --sample-size does not apply; {}", place, to_generate);
  std::vector<Object> objects;
  try {
    objects = list_objects(context_, "", options.list_workers).objects;
  } catch (const Unsupported&) {
    objects = list_objects(context_, "", 1).objects;
  }
  std::erase_if(objects, [](const Object& object) { return !is_sample(object); });
  samples_ = static_cast<std::size_t>(total_over_ranks(world_, objects.size()));
  if (samples_ < options.samples.value_or(world_.size())) {
    fail("{} is taken as your own data, and has only {}; {}", place, counted(samples_, "file"),
         to_generate);
  }
  samples_ = options.samples.value_or(samples_);
  Random{options.seed}.shuffle(objects);
  std::string list;
  for (std::size_t i = 0; i < std::min(samples_, objects.size()); ++i)
    list += fmt::format("{} {}", objects[i].bytes, objects[i].key) + '\0';

  mine_ = ElementRange{0, samples_}.part(world_.rank(), world_.size());
  std::istringstream entries{world_.first_nonempty(std::move(list))};
  Object object;
  for (std::size_t i = 0; i < mine_.end(); ++i) {
    std::getline((entries >> object.bytes).ignore(), object.key, '\0');
    if (mine_.contains(i)) shard_.objects.push_back(object);
  }
}

void InputData::generate() {
  Temporaries& written = context_.beside_data();
  context_.run(seeded_->generate_tasks(mine_, shard_, written), "generating the data");
  context_.run_on_each_rank([&] { written.store().flush(); }, "flushing the data");
  std::string checksums;
  for (const std::string& part : world_.gather(encode_checksums(shard_.checksums)))
    checksums += part;
  written.keep_all();
  context_.run_on_first_rank(
      [&] {
        written.store().write(seeded_->checksums().key, as_bytes(checksums), Durability::immediate);
      },
      "flushing the data");
}

void InputData::load_checksums() {
  context_.run_on_each_rank(
      [&] {
        const Store& store = context_.data();
        if (!find_object(store, seeded_->checksums().key)) {
          fail<Error>("rank {} does not see {}; all ranks must share the folder", world_.rank(),
                      store.name(seeded_->folder()));
        }
        IoBuffer buffer;
        const auto all = decode_checksums(as_text(store.read(seeded_->checksums(), buffer)));
        const auto own = std::span{all}.subspan(mine_.first, mine_.count);
        shard_.checksums.assign(own.begin(), own.end());
      },
      "reading the checksums");
}

std::optional<records::DatasetRecord> InputData::prepare() {
  if (std::exchange(prepared_, true)) return std::nullopt;
  context_.full_speed();
  const auto began = Clock::now();
  if (!exists_) generate();
  if (seeded_) {
    load_checksums();
  } else {
    context_.run(shard_.checksum_tasks(context_.data()), "computing checksums");
  }
  std::uint64_t own = 0;
  for (const std::uint64_t checksum : shard_.checksums) own += fingerprint_of(checksum);
  fingerprint_ = total_over_ranks(world_, own);
  return records::DatasetRecord{
      seeded_ ? std::array{"generated", "reused"}[exists_ ? 1 : 0] : "indexed",
      1e6 * Seconds{Clock::now() - began}.count()};
}

records::DataLabels InputData::labels() const {
  return {seeded_ ? "generated" : "own", std::string{context_.data().kind()}, samples_,
          bytes_ / samples_, 1e6 * context_.options().first_byte.count()};
}

std::string InputData::text() const {
  const std::string amount =
      fmt::format("{} samples, {} in all", with_thousands(samples_), format_size(bytes_));
  if (!seeded_)
    return fmt::format("Your own data in {} is only read: {}.", context_.data().name(), amount);
  if (!context_.options().touches_samples())
    return fmt::format("Checkpoints are written to, and stay in, {}.",
                       context_.scratch().store().name(Checkpoint::folder()));
  return fmt::format("Seeded data {} {}: {}.",
                     exists_ ? "is reused from" : "is written to, and stays in,",
                     context_.data().name(seeded_->folder()), amount);
}

}  // namespace gradex::measure
