#include <algorithm>

#include "cli/commands.hpp"
#include "cli/fabric_jobs.hpp"
#include "cli/log.hpp"
#include "cli/output_flags.hpp"
#include "core/text.hpp"
#include "fabric/catalogue.hpp"
#include "fabric/measures.hpp"
#include "fabric/parts.hpp"
#include "fabric/picture.hpp"
#include "fabric/routing.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// Failure flags become settings, so that the recorded spec reproduces the fabric.
std::string spec_with_failures(const Arguments& arguments) {
  if (!arguments.given("spec")) {
    fail("name a fabric, like torus:32x32, or a file; see 'gradex fabric --help'");
  }
  if (arguments.all("spec").size() > 1) {
    fail("unexpected argument '{}'; give one spec, with commas and no blanks between its settings",
         arguments.all("spec")[1]);
  }
  std::string spec = arguments.text("spec");
  for (const std::string key : {"fail-link", "fail-board", "fail-node"}) {
    for (const auto& list : arguments.all("--" + key)) {
      for (const auto& item : split(list, ',')) spec += fmt::format(",{}={}", key, item);
    }
  }
  return spec;
}

/// "25,303,040", with cents only where there are some.
std::string grouped(double amount) {
  std::string text = fmt::format("{:.2f}", amount);
  for (auto at = std::ssize(text) - 6; at > 0; at -= 3) text.insert(text.begin() + at, ',');
  return text.ends_with(".00") ? text.substr(0, text.size() - 3) : text;
}

std::string grouped_count(long long count) { return grouped(static_cast<double>(count)); }

struct Description {
  PartCounts parts;
  Prices prices;
  double cost;
  Diameter diameter;
  Bisection bisection;
  long long usable_endpoints;
  long long failed_links;
};

Description describe(const Fabric& fabric, const Prices& prices) {
  const PartCounts parts = parts_of(fabric);
  const auto cables = fabric.cables();
  return {parts,
          prices,
          cost_of(parts, prices),
          diameter_of(fabric),
          bisection_of(fabric),
          std::ssize(fabric.usable_endpoints()),
          std::count_if(cables.begin(), cables.end(), [](const Cable& c) { return c.failed; })};
}

Record fabric_record(const Fabric& fabric, const Description& about) {
  return {{"record", "fabric"},
          {"fabric", fabric.spec()},
          {"endpoints", fabric.endpoints()},
          {"usable_endpoints", about.usable_endpoints},
          {"planes", fabric.planes()},
          {"switches", about.parts[FabricPart::network_switch]},
          {"cables", about.parts[FabricPart::copper] + about.parts[FabricPart::optical]},
          {"copper_cables", about.parts[FabricPart::copper]},
          {"optical_cables", about.parts[FabricPart::optical]},
          {"traces", about.parts[FabricPart::trace]},
          {"failed_links", about.failed_links},
          {"diameter", about.diameter.links},
          {"diameter_exact", about.diameter.exact},
          {"bisection_gbs", about.bisection.rate / 1e9},
          {"relative_bisection", about.bisection.relative},
          {"bisection_exact", about.bisection.exact},
          {"cost", about.cost},
          {"currency", about.prices.currency.empty() ? Record{} : Record(about.prices.currency)},
          {"prices", about.prices.source}};
}

std::string endpoints_text(const Fabric& fabric) {
  std::string text = grouped(fabric.endpoints());
  if (fabric.grid().size() > 1) text += " on a grid of " + format_extents(fabric.grid());
  const auto& units = fabric.units();
  const int count = *std::max_element(units.of_endpoint.begin(), units.of_endpoint.end()) + 1;
  if (units.noun == "endpoint") return text;
  if (count > 1 && units.noun == "leaf") return fmt::format("{}, in {} leaves", text, count);
  return fmt::format("{}, in {}", text, counted(count, units.noun));
}

std::string links_text(const Fabric& fabric) {
  const auto cables = fabric.cables();
  if (cables.empty()) return "none";
  const auto [slowest, fastest] = std::minmax_element(
      cables.begin(), cables.end(), [](const Cable& a, const Cable& b) { return a.rate < b.rate; });
  std::string text = format_rate(slowest->rate / fabric.planes());
  if (fastest->rate > slowest->rate) text += " to " + format_rate(fastest->rate / fabric.planes());
  return fmt::format("{} each way, {} a hop, {}", text, format_time(slowest->latency),
                     counted(fabric.planes(), "plane"));
}

std::string summary_table(const Fabric& fabric, const Description& about) {
  const auto& parts = about.parts;
  Rows rows{
      {"Fabric", fabric.spec()},
      {"Endpoints", endpoints_text(fabric)},
      {"Switches", grouped_count(parts[FabricPart::network_switch])},
      {"Cables", grouped_count(parts[FabricPart::copper] + parts[FabricPart::optical])},
      {"Links", links_text(fabric)},
      {"Diameter", fmt::format("{}{}", about.diameter.exact ? "" : "at least ",
                               counted(about.diameter.links, "link"))},
      {"Bisection", fmt::format("{} each way, {:.3g}% of injection ({})",
                                format_rate(about.bisection.rate), 100 * about.bisection.relative,
                                about.bisection.exact ? "exact" : "upper bound")},
      {"Cost", fmt::format("{} ({})", trim(grouped(about.cost) + " " + about.prices.currency),
                           about.prices.source)}};
  if (fabric.has_failures()) {
    rows.push_back(
        {"Failed", fmt::format("{} and {}", counted(about.failed_links, "link"),
                               counted(fabric.endpoints() - about.usable_endpoints, "endpoint"))});
  }
  return format_table("<<", rows);
}

std::string parts_table(const Fabric& fabric, const Description& about) {
  Rows rows{{"Part", "Per plane", "In all", "Price", "Cost"}};
  for (std::size_t i = 0; i < about.parts.values.size(); ++i) {
    const long long count = about.parts.values[i];
    const double price = about.prices.each.values[i].value_or(0);
    if (count == 0) continue;
    rows.push_back({std::string{fabric_part_names.names[i]}, grouped_count(count / fabric.planes()),
                    grouped_count(count), grouped(price),
                    grouped(price * static_cast<double>(count))});
  }
  return fmt::format("\n{}", format_table("<>>>>", rows));
}

void add_route(FabricFindings& findings, const Fabric& fabric, std::string_view ends,
               Routing routing) {
  const auto names = split(ends, ',');
  if (names.size() != 2) fail("'{}' is not two endpoints; write it like e0,e5", ends);
  const auto endpoint = [&](const std::string& name) {
    const int node = fabric.find_node(name);
    if (!fabric.is_endpoint(node)) fail("{} is a switch; name an endpoint", name);
    return node;
  };
  const int source = endpoint(names[0]);
  const int destination = endpoint(names[1]);
  Router router{fabric};
  Rows rows{{"From", "To", "Share"}};
  Record links = Record::array();
  for (const auto& [link, share] : router.route(source, destination, routing)) {
    const auto& from = fabric.name(fabric.from(link));
    const auto& to = fabric.name(fabric.to(link));
    rows.push_back({from, to, fmt::format("{:.3g}%", 100 * share)});
    links.push_back({{"from", from}, {"to", to}, {"share", share}});
  }
  const int hops = router.hops(source, destination);
  findings.records.push_back({{"record", "route"},
                              {"source", fabric.name(source)},
                              {"destination", fabric.name(destination)},
                              {"routing", routing_names[routing]},
                              {"hops", hops},
                              {"links", links}});
  findings.text += fmt::format("\nRoute from {} to {} ({}): {}\n{}", fabric.name(source),
                               fabric.name(destination), routing_names[routing],
                               counted(hops, "hop"), format_table("<<>", rows));
}

int run_fabric(const Arguments& arguments) {
  const OutputOptions options = output_options(arguments);
  const Routing routing = arguments.value("--routing", routing_names);
  const Fabric fabric = load_fabric(spec_with_failures(arguments));
  const Description about =
      describe(fabric, arguments.given("--prices") ? read_prices(arguments.text("--prices"))
                                                   : example_prices());
  FabricFindings findings{{fabric_record(fabric, about)},
                          summary_table(fabric, about) + parts_table(fabric, about)};
  for (const auto& ends : arguments.all("--route")) {
    blame("--route", [&] { add_route(findings, fabric, ends, routing); });
  }
  const std::vector<int> job_of_endpoint = add_jobs(findings, fabric, arguments);

  // Files are made only now, so that bad input leaves none behind.
  if (arguments.given("--svg")) {
    OutputFile{arguments.text("--svg"), options.overwrite}.write(
        fabric_svg(fabric, job_of_endpoint));
  }
  CsvLayout csv{.record = "fabric"};
  for (const auto& item : findings.records.front().items()) {
    if (item.key() != "record") csv.columns.push_back(item.key());
  }
  Output output{options, csv};
  for (const auto& warning : fabric.warnings()) log_warning(warning);
  output.record(run_record(arguments.command_line()));
  for (const auto& record : findings.records) output.record(record);
  output.text(findings.text);
  output.end(Ending::complete);
  return exit_success;
}

std::string examples() {
  std::string text;
  for (const auto& kind : fabric_kinds()) text += fmt::format("  gradex fabric {}\n", kind.example);
  return text +
         "  gradex fabric fattree:endpoints=16384,radix=64,taper=2 --prices quote.toml\n"
         "  gradex fabric /etc/slurm/topology.conf,bw=200Gb/s,uplinks=8 --svg cluster.svg\n"
         "  gradex fabric torus:4x4 --fail-link e0-e1 --route e0,e1\n"
         "  gradex fabric hxmesh:board=2x2,grid=8x8 --fail-board 1x2 --jobs '4x4*2,2x3,6'\n";
}

}  // namespace

Command fabric_command() {
  return {
      .name = "fabric",
      .summary = "Describe a fabric: its parts, diameter, bisection, cost and routes",
      .flags = with_output_flags({
          {"spec", "SPEC",
           "A spec as below, a Slurm topology.conf or an ibnetdiscover dump. Each takes ,bw=RATE "
           ",latency=TIME ,planes=N ,fail-random-links=N ,fail-random-boards=N and ,seed=N"},
          {"--prices", "FILE", "TOML prices of switch, copper and optical; else example prices"},
          {"--svg", "FILE", "Draw the fabric"},
          {"--fail-link", "A-B", "Fail cables, each named by its ends", "", true},
          {"--fail-board", "BOARD", "Fail boards, by number or as ROWxCOLUMN from 0", "", true},
          {"--fail-node", "NAME", "Fail endpoints or switches", "", true},
          {"--route", "FROM,TO", "Show the route between two endpoints", "", true},
          {"--routing", "NAME", "How --route goes: single or spread", "single"},
          {"--jobs", "LIST", "Allocate HammingMesh jobs, in boards: 4x4, 12, or 2x2*3 for three"},
          {"--job-mixes", "N", "Report utilization over N random mixes that fill a HammingMesh"},
          {"--job-seed", "N", "Seed of the random mixes", "1"},
      }),
      .examples = examples(),
      .run = run_fabric,
      .hints = {{"--fabric", "give the spec without a flag, as in 'gradex fabric torus:4x4'"}}};
}

}  // namespace gradex
