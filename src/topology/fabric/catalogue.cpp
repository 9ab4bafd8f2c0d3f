#include "topology/fabric/catalogue.hpp"

#include <filesystem>
#include <functional>

#include "core/names.hpp"
#include "core/text.hpp"
#include "topology/fabric/failures.hpp"
#include "topology/fabric/files/readers.hpp"

namespace gradex::topology {

FabricKind torus_kind(), hxmesh_kind(), fattree_kind(), hyperx_kind(), dragonfly_kind();

std::span<const FabricKind> fabric_kinds() {
  static const std::vector kinds{torus_kind(), hxmesh_kind(), fattree_kind(), hyperx_kind(),
                                 dragonfly_kind()};
  return kinds;
}

namespace {

constexpr std::size_t max_file_bytes = 64 * MiB;
constexpr int max_planes = 1024;
constexpr int max_uplinks = 1024;

std::vector<std::string> with_common_keys(std::vector<std::string> keys) {
  keys.insert(keys.end(), {"bw", "latency", "planes"});
  keys.insert(keys.end(), failure_keys.begin(), failure_keys.end());
  return keys;
}

double parse_link_rate(std::string_view text) {
  const double rate = parse_rate(text);
  if (rate < 1 || rate > 1e15) fail("'{}' is out of range; give 1B/s to 1PB/s", text);
  return rate;
}

Seconds parse_link_latency(std::string_view text) {
  const Seconds latency = parse_time(text);
  if (latency > std::chrono::hours{1}) fail("'{}' is out of range; give at most 1h", text);
  return latency;
}

/// Applies the settings that every fabric takes.
Fabric finish(Wiring wiring, FabricSpec& spec, const std::string& kind, const std::string& path) {
  FabricOrigin origin{.kind = kind,
                      .planes = spec.integer("planes", 1, max_planes, 1),
                      .rate_given = spec.has("bw")};
  if (origin.rate_given) {
    const double rate = spec.value("bw", parse_link_rate, [](double bytes_per_second) {
      const double bits = bytes_per_second * 8;
      return bits < 1e9 ? fmt::format("{:.12g}Mb/s", bits / 1e6)
                        : fmt::format("{:.12g}Gb/s", bits / 1e9);
    });
    for (Cable& cable : wiring.cables) cable.rate = rate;
  }
  if (spec.has("latency")) {
    const Seconds latency = spec.value("latency", parse_link_latency, [](Seconds time) {
      return fmt::format("{:.12g}ns", time.count() * 1e9);
    });
    for (Cable& cable : wiring.cables) cable.latency = latency;
  }
  for (Cable& cable : wiring.cables) cable.rate *= origin.planes;

  const std::string settings = spec.canonical();
  origin.spec = path.empty() ? kind + ":" : path + (settings.empty() ? "" : ",");
  origin.spec += settings;
  origin.failure_seed = spec.integer("seed", 0, INT32_MAX, 1);
  origin.has_random_link_failures = spec.has("fail-random-links");
  Fabric fabric{std::move(wiring), std::move(origin)};
  apply_failures(fabric, spec);
  return fabric;
}

/// The length of the longest prefix of `text` that names a file and ends at a comma or at the end.
std::optional<std::size_t> existing_path_length(std::string_view text) {
  for (auto end = text.size(); end != std::string_view::npos && end > 0;
       end = text.rfind(',', end - 1)) {
    std::error_code ignored;
    if (std::filesystem::exists(text.substr(0, end), ignored)) return end;
  }
  return std::nullopt;
}

const FabricKind* kind_named(std::string_view given) {
  std::string name = lower(trim(given));
  std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
  if (name == "hammingmesh") name = "hxmesh";
  for (const auto& kind : fabric_kinds()) {
    if (kind.name == name) return &kind;
  }
  return nullptr;
}

[[noreturn]] void refuse_unknown(std::string_view text) {
  std::vector<std::string> names;
  for (const auto& kind : fabric_kinds()) names.push_back(kind.name);
  const auto nearest = nearest_name(excerpt(text.substr(0, text.find_first_of(":,= "))), names);
  fail(
      "'{}' is neither a file nor a fabric spec{} Give the path of a topology.conf, a "
      "topology.yaml, or an "
      "ibnetdiscover or iblinkinfo dump, or KIND:SETTINGS with one of {}.",
      excerpt(text),
      nearest ? fmt::format("; did you mean one like {}?", kind_named(*nearest)->example) : ".",
      list_of(names, "or"));
}

Wiring read_slurm_file(const TextFile& file, bool is_yaml, FabricSpec& spec) {
  int uplinks = 1;
  std::optional<std::string> topology;
  with_context(file.name(), [&] {
    uplinks = spec.integer("uplinks", 1, max_uplinks, 1);
    if (spec.has("topology")) topology = spec.value("topology", std::identity{}, std::identity{});
  });
  Wiring wiring = wire_slurm_topology(
      file, is_yaml ? parse_topology_yaml(file, topology) : parse_topology_conf(file), uplinks);
  if (!spec.has("uplinks") && wiring.switches() > 1) {
    wiring.warnings.push_back(fmt::format(
        "{} gives no cable counts, so one cable joins a switch to each parent; add ,uplinks=N for "
        "more",
        file.name()));
  }
  return wiring;
}

}  // namespace

Fabric import_fabric(const TextFile& file, std::string_view settings) {
  const bool is_link_info = is_iblinkinfo_dump(file);
  const bool is_dump = is_link_info || is_ibnetdiscover_dump(file);
  const bool is_yaml = !is_dump && is_topology_yaml(file);
  std::vector<std::string> keys;
  if (is_yaml) keys.emplace_back("topology");
  if (!is_dump) keys.emplace_back("uplinks");
  FabricSpec spec = with_context(file.name(), [&] {
    return FabricSpec{settings, with_common_keys(keys), file.name() + ",bw=200Gb/s"};
  });
  const auto read_dump = is_link_info ? read_iblinkinfo : read_ibnetdiscover;
  Wiring wiring = is_dump ? read_dump(file) : read_slurm_file(file, is_yaml, spec);
  return with_context(file.name(),
                      [&] { return finish(std::move(wiring), spec, "file", file.name()); });
}

Fabric load_fabric(std::string_view spec_or_path) {
  const std::string_view text = trim(spec_or_path);
  const auto colon = text.find(':');
  const FabricKind* kind =
      colon == std::string_view::npos ? nullptr : kind_named(text.substr(0, colon));
  if (kind) {
    return with_context(excerpt(text), [&] {
      FabricSpec spec{text.substr(colon + 1), with_common_keys(kind->keys), kind->example};
      return finish(kind->wire(spec), spec, kind->name, "");
    });
  }
  const auto length = existing_path_length(text);
  if (!length) refuse_unknown(text);
  return import_fabric(TextFile::read(std::string{text.substr(0, *length)}, max_file_bytes),
                       text.substr(*length));
}

}  // namespace gradex::topology
