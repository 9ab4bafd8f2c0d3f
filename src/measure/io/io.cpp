#include "measure/io/io.hpp"

#include "comm/runtime/capacity.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/text_table.hpp"
#include "measure/harness/run_header.hpp"
#include "measure/io/checkpoint_bench.hpp"
#include "measure/io/io_table.hpp"
#include "measure/io/listing_bench.hpp"
#include "measure/io/read_bench.hpp"

namespace gradex::measure {
namespace {

std::string unit_name(const records::StorageRow& row) {
  return fmt::format("{} {} {:.7g} {}", row.strategy, row.cache, row.bandwidth_cap_gbs.value_or(0),
                     row.training.batch.value_or(0));
}

std::string unit_of_row(const records::Record& row) {
  const bool is_row = row.is<records::IoResult>() || row.is<records::ListingResult>() ||
                      row.is<records::CheckpointResult>();
  return is_row ? unit_name(row.as<records::StorageRow>()) : "";
}

records::CsvLayout columns_of(IoStrategy strategy) {
  if (strategy == IoStrategy::listing) return records::csv_layout<records::ListingResult>();
  return strategy == IoStrategy::checkpoint ? records::csv_layout<records::CheckpointResult>()
                                            : records::csv_layout<records::IoResult>();
}

template <class T>
std::vector<records::Record> skipped(records::StorageRow row, std::string_view reason) {
  row.skip(std::string{reason});
  return {T{row}};
}

class IoRun {
 public:
  IoRun(StorageContext& context, const JobPlacement& placement)
      : context_{context},
        job_{context.job()},
        options_{context.options()},
        placement_{placement},
        data_{context} {}

  void run() {
    validate();
    if (reads()) trainer_.emplace(job_, options_.training, placement_);
    job_.open_output(columns_of(*options_.strategies.begin()), {unit_of_row});
    write_method();
    for (const IoStrategy strategy : options_.strategies) {
      const records::StorageRow common = row_for(strategy);
      if (writes_beside_own_data(strategy)) {
        measure_row(common, [&] {
          return strategy == IoStrategy::checkpoint
                     ? skipped<records::CheckpointResult>(common, no_scratch)
                     : skipped<records::IoResult>(common, no_scratch);
        });
      } else if (strategy == IoStrategy::listing) {
        measure_row(common, [&] { return listing_rows(common); });
      } else {
        for (const auto& bandwidth : options_.bandwidths) measure_at(strategy, bandwidth);
      }
      read_bench_.reset();
      if (const std::string left = context_.remove_temporaries(); !left.empty())
        throw comm::AgreedError{left};
    }
    job_.with_output([&](records::Output& output) {
      for (const std::string& paragraph : io_verdict(records::records_as<records::IoResult>(rows_)))
        output.text("\n" + wrap_text(paragraph, page_width));
    });
  }

 private:
  static constexpr std::string_view no_scratch =
      "it writes, and your own data is only read; name a --scratch folder or URL";

  bool reads() const { return *options_.strategies.begin() <= IoStrategy::composed; }
  bool writes_beside_own_data(IoStrategy strategy) const {
    return data_.seeded() == nullptr && !options_.scratch &&
           (strategy == IoStrategy::composed || strategy == IoStrategy::checkpoint);
  }

  void validate() const {
    const comm::World& world = job_.world();
    for (const IoStrategy strategy : options_.strategies) {
      if (writes_beside_own_data(strategy) && !options_.skip_unsupported)
        fail("{} cannot run: {}", io_strategy_names[strategy], no_scratch);
    }
    world.collective_try([&] {
      for (const auto& written : {options_.scratch, job_.options().output.path}) {
        if (!data_.seeded() && written && lies_within(*written, options_.place))
          fail("{} lies within your own data, which is only read; name another place", *written);
      }
    });
    std::size_t largest = max_group_bytes;
    for (const Object& sample : data_.shard().objects) largest = std::max(largest, sample.bytes);
    std::size_t held =
        options_.strategies.contains(IoStrategy::checkpoint) ? options_.checkpoint_bytes : 0;
    for (const CacheSize& cache : options_.caches)
      held = std::max(held, cache_bytes_for(cache, data_, world.size()));
    with_remedy("lower --cache, --readers or --checkpoint-size", [&] {
      comm::require_memory(
          world, held + std::min<std::size_t>(options_.readers, data_.shard().size()) * largest,
          "the cache and the readers");
    });
    const std::size_t taken =
        options_.epochs.value_or(0) * ceil_div<std::size_t>(data_.samples(), world.size());
    for (const int batch : options_.batches) {
      if (reads() && options_.epochs && taken / batch < 2)
        fail(
            "a rank's {} samples are under two batches of {}, and the first step is not timed; "
            "raise --epochs or lower --batch",
            taken, batch);
    }
  }

  void write_method() {
    records::RunMethod method{.place = context_.data().name(),
                              .data_bytes = data_.bytes(),
                              .seed = options_.seed,
                              .data = data_.labels()};
    std::string text = data_.text();
    if (options_.first_byte.count() > 0)
      text += fmt::format(" Each request waits {} longer for its first byte.",
                          format_time(options_.first_byte));
    if (trainer_) {
      records::IoResult labels;
      trainer_->describe(labels);
      method.algorithm = labels.algorithm;
      method.dtype = labels.dtype;
      method.workload = labels.training;
      method.workload.compute_basis = options_.compute_basis;
      text += fmt::format(
          " A rank has {}, up to {} batches ahead, and computes for {} on {} ({}). {} Times are "
          "{}, and leave out the first step. Every sample is checked.",
          counted(options_.readers, "reader"), options_.prefetch,
          format_time(options_.compute_per_sample * options_.batches.front()),
          counted(options_.batches.front(), "sample"), options_.compute_basis, trainer_->text(),
          records::kind_names[job_.kind()]);
    }
    write_run_header(job_, placement_, method, wrap_text(text, page_width));
  }

  void prepare_data() {
    const std::optional<records::DatasetRecord> prepared = data_.prepare();
    if (prepared) job_.with_output([&](records::Output& output) { output.record(*prepared); });
  }

  records::StorageRow row_for(IoStrategy strategy) const {
    auto row = job_.new_row<records::StorageRow>();
    row.strategy = io_strategy_names[strategy];
    row.data = data_.labels();
    return row;
  }

  void measure_row(const records::StorageRow& unit,
                   const std::function<std::vector<records::Record>()>& measure) {
    job_.measure_unit(unit_name(unit), measure, [&](std::span<const records::Record> rows) {
      rows_.insert(rows_.end(), rows.begin(), rows.end());
      return table_.rows(rows);
    });
  }

  std::vector<records::Record> listing_rows(const records::StorageRow& common) {
    if (data_.seeded()) prepare_data();
    try {
      return measure_listing(context_, data_, common);
    } catch (const Unsupported& reason) {
      if (!options_.skip_unsupported) throw;
      return skipped<records::ListingResult>(common, reason.what());
    }
  }

  void measure_at(IoStrategy strategy, std::optional<double> bandwidth) {
    records::IoResult row{row_for(strategy)};
    row.readers = options_.readers;
    if (bandwidth) row.bandwidth_cap_gbs = *bandwidth / 1e9;
    if (strategy == IoStrategy::checkpoint)
      return measure_row(row, [&] { return measure_checkpoint(context_, bandwidth, row); });
    trainer_->describe(row);
    row.workload = options_.workload.name;
    row.passing_utilization = options_.workload.passing_utilization;
    row.prefetch = options_.prefetch;
    row.oversubscribed = job_.world().oversubscribed();
    for (const CacheSize& cache : options_.caches) {
      for (const int batch : options_.batches) {
        row.cache = cache.label;
        row.training.batch = batch;
        row.training.work_us = 1e6 * options_.compute_per_sample.count() * batch;
        measure_row(row, [&] {
          prepare_data();
          if (!read_bench_) read_bench_.emplace(context_, data_, *trainer_, strategy);
          read_bench_->measure(cache, bandwidth, batch, row);
          return std::vector<records::Record>{row};
        });
      }
    }
  }

  StorageContext& context_;
  Job& job_;
  const IoOptions& options_;
  const JobPlacement& placement_;
  InputData data_;
  std::optional<Trainer> trainer_;
  std::optional<ReadBench> read_bench_;
  IoTable table_;
  std::vector<records::Record> rows_;
};

}  // namespace

void run_io(Job& job, const IoOptions& options) {
  const JobPlacement placement = place_ranks(job, options.training.fabric);
  StorageContext context{job, options};
  try {
    IoRun{context, placement}.run();
  } catch (const comm::AgreedError& error) {
    const std::string left = context.remove_temporaries();
    if (left.empty() || left == error.what()) throw;
    fail<comm::AgreedError>("{}; {}", error.what(), left);
  } catch (const InputError&) {
    context.remove_temporaries();
    throw;
  }
}

}  // namespace gradex::measure
