#include "harness/io/io.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "harness/io/reading.hpp"
#include "harness/io/upkeep.hpp"
#include "harness/setting.hpp"
#include "results/io_text.hpp"
#include "results/table.hpp"
#include "runtime/capacity.hpp"

namespace gradex {
namespace {

std::string unit_of_row(const Record& row) {
  if (!row.contains("strategy")) return "";
  std::string unit = row.at("strategy");
  for (const char* key : {"cache", "bandwidth_cap_gbs", "batch"})
    unit += " " + row.value(key, Record{}).dump();
  return unit;
}

class IoRun {
 public:
  IoRun(StorageSite& site, const Placing& placing)
      : site_{site}, job_{site.job()}, options_{site.options()}, placing_{placing}, data_{site} {}

  void run() {
    refuse_what_cannot_run();
    if (reads()) trainer_.emplace(job_, options_.training, placing_);
    job_.open_output(io_columns(record_type(*options_.strategies.begin())), {unit_of_row});
    publish_method();
    for (const IoStrategy strategy : options_.strategies) {
      if (writes_beside_own_data(strategy)) {
        publish(strategy, Record::object(), [] {
          return only({{"status", "skipped"}, {"reason", no_scratch}});
        });
      } else if (strategy == IoStrategy::listing) {
        publish(strategy, Record::object(), [&] { return listing_rows(); });
      } else {
        for (const auto& bandwidth : options_.bandwidths) measure_at(strategy, bandwidth);
      }
      reading_.reset();
      if (const std::string left = site_.remove_temporaries(); !left.empty())
        throw AgreedError{left};
    }
    job_.publish([&](Output& output) {
      for (const std::string& paragraph : io_verdict(rows_))
        output.text("\n" + wrap_text(paragraph, page_width));
    });
  }

 private:
  static constexpr std::string_view no_scratch =
      "it writes, and your own data is only read; name a --scratch folder or URL";

  static std::string record_type(IoStrategy strategy) {
    return strategy <= IoStrategy::composed ? "io" : std::string{io_strategy_names[strategy]};
  }
  bool reads() const { return *options_.strategies.begin() <= IoStrategy::composed; }
  bool writes_beside_own_data(IoStrategy strategy) const {
    return data_.seeded() == nullptr && !options_.scratch &&
           (strategy == IoStrategy::composed || strategy == IoStrategy::checkpoint);
  }

  void refuse_what_cannot_run() const {
    const World& world = job_.world();
    for (const IoStrategy strategy : options_.strategies) {
      if (writes_beside_own_data(strategy) && !options_.skip_unsupported)
        fail("{} cannot run: {}", io_strategy_names[strategy], no_scratch);
    }
    world.together([&] {
      for (const auto& written : {options_.scratch, job_.options().output.path}) {
        if (!data_.seeded() && written && lies_within(*written, options_.place))
          fail("{} lies within your own data, which is only read; name another place", *written);
      }
    });
    std::size_t largest = most_group_bytes;
    for (const Object& sample : data_.shard().objects) largest = std::max(largest, sample.bytes);
    std::size_t held =
        options_.strategies.contains(IoStrategy::checkpoint) ? options_.checkpoint_bytes : 0;
    for (const CacheSize& cache : options_.caches)
      held = std::max(held, cache_bytes_for(cache, data_, world.size()));
    with_remedy("lower --cache, --readers or --checkpoint-size", [&] {
      require_memory(world,
                     held + std::min<std::size_t>(options_.readers, data_.shard().size()) * largest,
                     "the cache and the readers");
    });
    const std::size_t taken =
        options_.epochs.value_or(0) * ceil_div<std::size_t>(data_.samples(), world.size());
    for (const int batch : options_.batches) {
      if (reads() && options_.epochs && taken / batch < 2)
        fail(
            "a rank's {} samples make under two batches of {}, and the first step is not timed; "
            "raise --epochs or lower --batch",
            taken, batch);
    }
  }

  void publish_method() {
    Record method = data_.labels();
    method.update({{"place", site_.data().name()},
                   {"data_bytes", data_.bytes()},
                   {"first_byte_us", rounded(1e6 * options_.first_byte.count())},
                   {"seed", options_.seed}});
    std::string text = data_.text();
    if (options_.first_byte.count() > 0)
      text += fmt::format(" Each request waits {} longer for its first byte.",
                          format_time(options_.first_byte));
    if (trainer_) {
      method.update(trainer_->labels());
      method["compute_basis"] = options_.compute_basis;
      text += fmt::format(
          " A rank has {}, up to {} batches ahead, and computes for {} on {} ({}). {} Times are "
          "{}, and leave out the first step. Every sample is checked.",
          counted(options_.readers, "reader"), options_.prefetch,
          format_time(options_.compute_per_sample * options_.batches.front()),
          counted(options_.batches.front(), "sample"), options_.compute_basis, trainer_->text(),
          placing_.kind());
    }
    publish_setting(job_, placing_, method, wrap_text(text, page_width));
  }

  void prepare_data() {
    const std::optional<Record> prepared = data_.prepare();
    if (prepared) job_.publish([&](Output& output) { output.record(*prepared); });
  }

  /// `labels` tell the unit from the strategy's others.
  void publish(IoStrategy strategy, const Record& labels,
               const std::function<std::vector<Record>()>& figures) {
    Record common{{"record", record_type(strategy)},
                  {"kind", placing_.kind()},
                  {"strategy", io_strategy_names[strategy]},
                  {"status", "ok"},
                  {"first_byte_us", rounded(1e6 * options_.first_byte.count())}};
    common.update(data_.labels());
    common.update(labels);
    job_.measure_unit(
        unit_of_row(common),
        [&] {
          std::vector<Record> rows;
          for (const Record& own : figures()) rows.emplace_back(common).update(own);
          return rows;
        },
        [&](std::span<const Record> rows) {
          rows_.insert(rows_.end(), rows.begin(), rows.end());
          return table_.rows(rows);
        });
  }

  std::vector<Record> listing_rows() {
    if (data_.seeded()) prepare_data();
    try {
      return measure_listing(site_, data_);
    } catch (const Unsupported& reason) {
      if (!options_.skip_unsupported) throw;
      return only({{"status", "skipped"}, {"reason", reason.what()}});
    }
  }

  void measure_at(IoStrategy strategy, std::optional<double> bandwidth) {
    Record labels{{"readers", options_.readers},
                  {"bandwidth_cap_gbs", bandwidth ? Record(*bandwidth / 1e9) : Record{}}};
    if (strategy == IoStrategy::checkpoint)
      return publish(strategy, labels, [&] { return measure_checkpoint(site_, bandwidth); });
    labels.update(trainer_->labels());
    labels.update({{"workload", options_.workload.name},
                   {"passing_utilization", options_.workload.passing_utilization},
                   {"prefetch", options_.prefetch},
                   {"oversubscribed", job_.world().oversubscribed()}});
    for (const CacheSize& cache : options_.caches) {
      for (const int batch : options_.batches) {
        labels.update({{"cache", cache.label},
                       {"batch", batch},
                       {"work_us", rounded(1e6 * options_.compute_per_sample.count() * batch)}});
        publish(strategy, labels, [&] {
          prepare_data();
          if (!reading_) reading_.emplace(site_, data_, *trainer_, strategy);
          return only(reading_->measure({cache, bandwidth, batch}));
        });
      }
    }
  }

  StorageSite& site_;
  Job& job_;
  const IoOptions& options_;
  const Placing& placing_;
  InputData data_;
  std::optional<Trainer> trainer_;
  std::optional<Reading> reading_;
  IoTable table_;
  std::vector<Record> rows_;
};

}  // namespace

void run_io(Job& job, const IoOptions& options) {
  const Placing placing = place_ranks(job, options.training.fabric);
  StorageSite site{job, options};
  try {
    IoRun{site, placing}.run();
  } catch (const AgreedError& error) {
    const std::string left = site.remove_temporaries();
    if (left.empty() || left == error.what()) throw;
    fail<AgreedError>("{}; {}", error.what(), left);
  } catch (const InputError&) {
    site.remove_temporaries();
    throw;
  }
}

}  // namespace gradex
