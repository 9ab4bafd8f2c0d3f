#include "cli/flags/sweep_flags.hpp"

#include <bit>
#include <cmath>

#include "cli/flags/exchange_flags.hpp"
#include "cli/flags/fabric_flags.hpp"
#include "comm/reduce/data_type.hpp"

namespace gradex::cli {
namespace {

constexpr std::size_t max_sweep_sizes = 10'000;

/// The default sweep would take hours on emulated links, so they get one size, which a link carries
/// in about 0.1 s.
std::size_t emulated_size(const measure::Emulation& emulation) {
  return std::bit_ceil(std::min(static_cast<std::size_t>(emulation.link_rate / 10), 64 * MiB));
}

std::vector<std::size_t> sizes_from(const Arguments& arguments,
                                    const std::optional<measure::Emulation>& emulated) {
  std::size_t smallest = arguments.value("--minbytes", parse_size);
  std::size_t largest = arguments.value("--maxbytes", parse_size);
  if (emulated && !arguments.given("--minbytes")) smallest = emulated_size(*emulated);
  if (emulated && !arguments.given("--maxbytes")) largest = emulated_size(*emulated);
  if (!arguments.given("--maxbytes")) largest = std::max(largest, smallest);
  if (!arguments.given("--minbytes")) smallest = std::min(largest, smallest);
  return sizes_between(smallest, largest, arguments.value("--stepfactor", parse_number));
}

}  // namespace

std::vector<std::size_t> sizes_between(std::size_t smallest, std::size_t largest, double factor) {
  if (smallest > largest)
    fail("-b {} is above -e {}; swap them", format_exact_size(smallest),
         format_exact_size(largest));
  if (factor <= 1 && smallest < largest)
    fail("-f must be above 1; for one size, give it to -b and -e");
  std::vector<std::size_t> sizes{smallest};
  while (true) {
    const auto last = static_cast<double>(sizes.back());
    const double next = std::max(last + 1, std::round(last * factor));
    if (next > static_cast<double>(largest)) return sizes;
    if (sizes.size() == max_sweep_sizes)
      fail("a sweep has at most {} sizes; raise -f", max_sweep_sizes);
    sizes.push_back(static_cast<std::size_t>(next));
  }
}

std::vector<Flag> sweep_flags() {
  return joined_flags(
      {{Flag{"--collective", "NAME", "allreduce, reduce-scatter, allgather, broadcast or alltoall",
             "allreduce"}
            .among(comm::collective_names.list()),
        {"-b,--minbytes", "SIZE", "Smallest size, such as 4096, 64K or 1G", "8"},
        {"-e,--maxbytes", "SIZE", "Largest size", "16M"},
        {"-f,--stepfactor", "NUMBER", "Factor from one size to the next", "2"},
        Flag{"-d,--datatype", "TYPE", "f32, f64, f16, bf16 or i32", "f32"}.among(
            comm::data_type_names.list()),
        {"-r,--root", "RANK", "The rank that a broadcast starts from", "0"},
        buffers_flag()},
       timing_flags("exchanges", "30ms"),
       exchange_flags("all")});
}

measure::SweepOptions sweep_settings(const Arguments& arguments) {
  measure::SweepOptions options{exchange_choice(arguments)};
  options.collective = arguments.value("--collective", comm::collective_names);
  options.type = arguments.value("--datatype", comm::parse_data_type);
  options.root = arguments.integer("--root", 0, max_rank_count);
  options.sizes = sizes_from(arguments, measure::Emulation::from_environment());
  options.buffers = arguments.value("--buffers", measure::buffer_names);
  options.timing = timing_options(arguments);
  if (options.root != 0 && options.collective != comm::Collective::broadcast) {
    fail("--root applies only to --collective broadcast");
  }
  return options;
}

measure::SweepOptions sweep_options(const Arguments& arguments) {
  measure::SweepOptions options = sweep_settings(arguments);
  options.fabric = fabric_options(arguments);
  return options;
}

}  // namespace gradex::cli
