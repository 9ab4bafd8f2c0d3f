#include "cli/sweep_flags.hpp"

#include <bit>
#include <cmath>

#include "cli/fabric_flags.hpp"
#include "collectives/catalogue.hpp"
#include "core/text.hpp"
#include "reduce/data_type.hpp"

namespace gradex {
namespace {

constexpr std::size_t most_sizes = 10'000;
constexpr int most_iterations = 10'000'000;
constexpr std::size_t shortest_piece = 64;

/// Below the size at which Open MPI's TCP sends wait for a reply that queues behind bulk data.
constexpr std::size_t emulated_send_bytes = 32 * KiB;

/// The usual sweep would take hours on emulated links, so they get one size: about 0.1 s of a link.
std::size_t emulated_size(const Emulation& emulation) {
  return std::bit_ceil(std::min(static_cast<std::size_t>(emulation.link_rate / 10), 64 * MiB));
}

std::vector<std::size_t> sizes_from(const Arguments& arguments,
                                    const std::optional<Emulation>& emulated) {
  std::size_t smallest = arguments.value("--minbytes", parse_size);
  std::size_t largest = arguments.value("--maxbytes", parse_size);
  if (emulated && !arguments.given("--minbytes")) smallest = emulated_size(*emulated);
  if (emulated && !arguments.given("--maxbytes")) largest = emulated_size(*emulated);
  if (!arguments.given("--maxbytes")) largest = std::max(largest, smallest);
  if (!arguments.given("--minbytes")) smallest = std::min(largest, smallest);
  if (smallest > largest) {
    fail("-b {} is above -e {}; swap them", arguments.text("--minbytes"),
         arguments.text("--maxbytes"));
  }
  const double factor = arguments.value("--stepfactor", parse_number);
  if (factor <= 1 && smallest < largest)
    fail("-f must be above 1; for one size, give it to -b and -e");

  std::vector<std::size_t> sizes{smallest};
  while (true) {
    const auto last = static_cast<double>(sizes.back());
    const double next = std::max(last + 1, std::round(last * factor));
    if (next > static_cast<double>(largest)) return sizes;
    if (sizes.size() == most_sizes) fail("a sweep has at most {} sizes; raise -f", most_sizes);
    sizes.push_back(static_cast<std::size_t>(next));
  }
}

void choose_algorithms(const Arguments& arguments, SweepOptions& options) {
  const auto add = [&](std::string_view name) {
    auto& names = options.algorithms;
    if (std::find(names.begin(), names.end(), name) == names.end()) names.emplace_back(name);
  };
  std::vector<std::string> lists = arguments.all("--algo");
  if (lists.empty()) lists.push_back(arguments.text("--algo"));
  for (const auto& list : lists) {
    for (const auto& name : split(list, ',')) {
      if (lower(name) != "all") {
        add(blame("--algo", [&] { return find_algorithm(name).name; }));
        continue;
      }
      options.skip_unsupported = true;
      for (const Algorithm& algorithm : catalogue()) add(algorithm.name);
    }
  }
}

std::size_t parse_piece(std::string_view text) {
  const std::size_t bytes = parse_size(text);
  if (bytes < shortest_piece || bytes > GiB)
    fail("'{}' is not from {} bytes to 1G", text, shortest_piece);
  return bytes;
}

std::optional<std::size_t> parse_segment(std::string_view text) {
  if (lower(text) == "auto") return std::nullopt;
  if (lower(text) == "off") return 0;
  return blame("it takes auto, off or a size", [&] { return parse_size(text); });
}

}  // namespace

std::vector<Flag> sweep_flags() {
  return {
      {"--algo", "A,B|all", "Algorithms to time; 'gradex algorithms' lists them", "all"},
      {"--collective", "NAME", "allreduce, reduce-scatter, allgather, broadcast or alltoall",
       "allreduce"},
      {"-b,--minbytes", "SIZE", "Smallest size, such as 4096, 64K or 1G", "8"},
      {"-e,--maxbytes", "SIZE", "Largest size", "16M"},
      {"-f,--stepfactor", "NUMBER", "Factor from one size to the next", "2"},
      {"-d,--datatype", "TYPE", "f32, f64, f16, bf16 or i32", "f32"},
      {"-n,--iters", "N",
       "Timed exchanges at each size (default: as many as fit in --budget, 7 to 1000)"},
      {"-w,--warmup_iters", "N",
       "Untimed exchanges before those; at least one always runs (default: up to 21)"},
      {"--budget", "TIME", "Time to spend on each algorithm at each size", "30ms"},
      {"-c,--check", "0|1", "Check every result", "1"},
      {"-r,--root", "RANK", "The rank that a broadcast starts from", "0"},
      {"--group-size", "N",
       "Ranks in each group of the two-level algorithms (default: a node, or the fabric's board, "
       "tile or leaf)"},
      {"--grid", "SIDES",
       "The grid of torus, hamiltonian and swing, like 4x8 (default: the fabric's, or the "
       "squarest)"},
      {"--servers", "N",
       "Dedicated parameter servers (default: one for ps-central; one on every worker for "
       "ps-sharded)"},
      {"--segment", "SIZE|auto|off", "Pipeline exchanges so that no message is longer than this",
       "auto"},
      {"--send-size", "SIZE", "Post longer messages as several sends of this size", "1G"},
      {"--buffers", "KIND", "private, as a program's own, or shared within a node", "private"},
      {"--no-shared-memory", "", "Keep auto and hierarchical to point-to-point messages"},
      {"--seed", "N", "Seeds the order in which algorithms take turns, and a random mapping", "1"},
  };
}

SweepOptions sweep_options(const Arguments& arguments) {
  const auto emulated = Emulation::from_environment();
  SweepOptions options{
      .collective = arguments.value("--collective", collective_names),
      .type = arguments.value("--datatype", parse_data_type),
      .root = arguments.integer("--root", 0, most_ranks),
      .sizes = sizes_from(arguments, emulated),
      .plan = {.group_size = arguments.optional_integer("--group-size", 1, most_ranks),
               .servers = arguments.optional_integer("--servers", 1, most_ranks),
               .segment_bytes = arguments.value("--segment", parse_segment),
               .send_bytes = arguments.value("--send-size", parse_piece),
               .shared_memory = !arguments.given("--no-shared-memory")},
      .buffers = arguments.value("--buffers", buffer_names),
      .timing = {.iterations = arguments.optional_integer("--iters", 1, most_iterations),
                 .warmups = arguments.optional_integer("--warmup_iters", 0, most_iterations),
                 .budget = arguments.value("--budget", parse_time),
                 .check = arguments.integer("--check", 0, most_iterations) > 0,
                 .seed = static_cast<std::uint64_t>(arguments.integer("--seed", 0, INT32_MAX))}};
  options.fabric = fabric_options(arguments);
  if (emulated && !arguments.given("--send-size")) options.plan.send_bytes = emulated_send_bytes;
  if (arguments.given("--grid")) options.plan.grid = arguments.value("--grid", parse_grid);
  choose_algorithms(arguments, options);
  if (options.root != 0 && options.collective != Collective::broadcast) {
    fail("--root applies only to --collective broadcast");
  }
  return options;
}

}  // namespace gradex
