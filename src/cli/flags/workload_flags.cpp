#include "cli/flags/workload_flags.hpp"

#include <set>

#include "cli/flags/exchange_flags.hpp"
#include "cli/flags/fabric_flags.hpp"
#include "core/text.hpp"
#include "workload/catalogue.hpp"

namespace gradex::cli {
namespace {

constexpr int max_batch_or_sequence = 1 << 24;
constexpr Seconds max_compute_time{3600};

Flag step_compute_flag() {
  return {"--compute", "TIME",
          "A rank's forward plus backward time in a step (default: an estimate)"};
}

DataType parse_gradient_type(std::string_view text) {
  const DataType type = comm::parse_data_type(text);
  if (type == DataType::i32) fail("gradients are not whole numbers; use f32, f64, f16 or bf16");
  return type;
}

}  // namespace

Seconds parse_compute(std::string_view text) {
  const Seconds time = parse_time(text);
  if (time > max_compute_time) fail("'{}' is past the limit of an hour", text);
  return time;
}

Flag model_flag(std::string help, std::string fallback) {
  return Flag{"--model", "NAME|FILE", std::move(help), std::move(fallback)}.among(
      workload::model_names());
}

Flag compute_on_flag() {
  return Flag{"--compute-on", "WHERE",
              "How compute is simulated: accelerator (a wait that leaves the CPU free) or cpu "
              "(calibrated arithmetic)",
              "accelerator"}
      .among(measure::compute_kind_names.list());
}

Flag gradient_type_flag() {
  return Flag{"-d,--wire,--datatype", "TYPE",
              "The gradients' type on the wire: f32, f64, f16 or bf16", "f32"}
      .among({"f32", "f64", "f16", "bf16"});
}

DataType gradient_type(const Arguments& arguments) {
  return arguments.value("--datatype", parse_gradient_type);
}

std::vector<Flag> model_flags() {
  return {
      gradient_type_flag(),
      {"--batch", "N",
       "Samples per replica in a microbatch (default: a typical number for the model)"},
      {"--sequence", "N",
       "Tokens in a sample (default: 2048, or the model's maximum if that is less)"},
      {"--text-only", "", "For a multimodal config.json, count only the model in its text_config"},
  };
}

workload::WorkloadRequest workload_request(const Arguments& arguments, std::string model) {
  return {.model = std::move(model),
          .model_options =
              {arguments.optional_integer("--sequence", 1, max_batch_or_sequence).value_or(0),
               arguments.given("--text-only")},
          .type = gradient_type(arguments),
          .batch = arguments.optional_integer("--batch", 1, max_batch_or_sequence)};
}

Flag layout_flag(std::string purpose) {
  return {"--layout", "AXES",
          std::move(purpose) +
              ": data, sharded, or sizes like data=2,pipeline=2,operator=2,expert=2. The operator "
              "axis is tensor parallelism. The data axis, or an axis without a size, takes the "
              "remaining ranks"};
}

Flag microbatches_flag() {
  return {"--microbatches", "N",
          "Microbatches in a step (default: 1, or twice the number of pipeline stages)"};
}

std::size_t parse_bucket(std::string_view text) {
  return lower(text) == "off" ? 0 : parse_size(text);
}

std::vector<std::size_t> bucket_sizes(const Arguments& arguments) {
  if (!arguments.given("--bucket")) return {};
  std::set<std::size_t> sizes;
  for (const std::string& item : arguments.items("--bucket")) {
    if (lower(item) == "sweep") {
      sizes.insert({MiB, 5 * MiB, 25 * MiB, 100 * MiB, 400 * MiB});
    } else {
      sizes.insert(with_context("--bucket", [&] { return parse_bucket(item); }));
    }
  }
  return {sizes.begin(), sizes.end()};
}

workload::WorkloadRequest step_request(const Arguments& arguments) {
  workload::WorkloadRequest request = workload_request(arguments, arguments.text("--model"));
  request.compute = arguments.optional_value("--compute", parse_compute);
  request.microbatches = arguments.optional_integer("--microbatches", 1, 100'000);
  request.bucket_cap_given = arguments.given("--bucket");
  if (arguments.given("--layout")) {
    arguments.value("--layout", [](std::string_view text) { return workload::ranks_for(text); });
    request.layout = arguments.text("--layout");
  }
  return request;
}

std::vector<Flag> predicted_step_flags(std::string model_help) {
  return joined_flags(
      {{model_flag(std::move(model_help), ""),
        step_compute_flag(),
        layout_flag("How the model is divided among the ranks"),
        microbatches_flag(),
        {"--bucket", "SIZE", "Size cap of a gradient bucket, or off (default: 25M)"}},
       model_flags()});
}

std::vector<Flag> training_flags(std::string model_help, std::string model_fallback) {
  return joined_flags({{model_flag(std::move(model_help), std::move(model_fallback)),
                        step_compute_flag(),
                        compute_on_flag(),
                        {"--scale", "FACTOR",
                         "Multiply the model's message sizes and estimated compute time by this "
                         "factor, like 0.01"}},
                       model_flags(),
                       {{"--stragglers", "N", "Number of slow workers, chosen by --seed", "0"},
                        {"--slowdown", "FACTOR", "How many times longer a straggler takes", "4"},
                        {"--slow-share", "SHARE",
                         "Fraction of a straggler's steps that are slow, from 0 to 1", "1"}}});
}

measure::TrainingSetup training_setup(const Arguments& arguments) {
  measure::TrainingSetup setup{exchange_choice(arguments),
                               workload_request(arguments, arguments.text("--model"))};
  setup.workload.compute = arguments.optional_value("--compute", parse_compute);
  if (arguments.given("--scale")) setup.scale = arguments.number("--scale", 1e-9, 1);
  setup.compute_kind = arguments.value("--compute-on", measure::compute_kind_names);
  setup.stragglers = {arguments.integer("--stragglers", 0, max_rank_count),
                      arguments.number("--slowdown", 1, 1000),
                      arguments.number("--slow-share", 0, 1), seed_of(arguments)};
  if (setup.stragglers.count == 0 &&
      (arguments.given("--slowdown") || arguments.given("--slow-share"))) {
    fail("--slowdown and --slow-share need --stragglers N");
  }
  setup.fabric = fabric_options(arguments);
  return setup;
}

}  // namespace gradex::cli
