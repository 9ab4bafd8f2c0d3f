// Builds a fabric from the links that an InfiniBand tool lists.
#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "core/text.hpp"
#include "topology/fabric/files/ib_links.hpp"

namespace gradex::topology {
namespace {

bool is_switch(const IbPort& port) { return port.role == IbRole::network_switch; }

/// Routers lead out of the subnet, and aggregation nodes are the reduction engines of switches.
bool is_left_out(const IbPort& port) {
  return port.role == IbRole::router ||
         (!is_switch(port) && lower(port.description).find("aggregation node") != npos);
}

/// Replaces the characters that are separators in a spec.
std::string as_name(std::string text) {
  const auto separates = [](unsigned char c) { return c <= ' ' || c == ',' || c == '#'; };
  std::replace_if(text.begin(), text.end(), separates, '_');
  return text;
}

/// Managed switches call themselves "MF0;NAME:MODEL/U1".
std::string switch_name(const std::string& description) {
  const auto begin = description.find(';');
  if (begin == npos) return as_name(description);
  return as_name(description.substr(begin + 1, description.find(':', begin) - begin - 1));
}

/// The host in a description "HOST DEVICE". It is empty if the adapter has its factory description.
std::string host_name(const std::string& description) {
  const std::string text = lower(description);
  const std::string first = text.substr(0, text.find(' '));
  const bool unnamed = first == "localhost" || first == "mellanox" || first == "qlogic" ||
                       text.find("connectx") != npos || text.find(" technologies") != npos;
  return unnamed ? "" : as_name(description.substr(0, first.size()));
}

/// Pads the numbers, so that leaf2 sorts before leaf10.
std::string sort_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const auto digits = std::min(name.find_first_not_of("0123456789"), name.size());
    if (digits > 0 && digits < 8) key.append(8 - digits, '0');
    key += name.substr(0, std::max<std::size_t>(digits, 1));
    name.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return key;
}

/// Lists each cable once, with an adapter at its near end if it has one.
std::vector<IbLink> distinct_cables(const TextFile& file, std::vector<IbLink> links,
                                    std::vector<std::string>& warnings) {
  const auto id = [](const IbPort& port) { return std::tuple{port.role, port.guid, port.number}; };
  std::map<std::tuple<IbRole, std::string, int>, std::size_t> cable_at;
  std::vector<IbLink> cables;
  std::vector<bool> seen_from_both;
  for (auto& link : links) {
    if (is_left_out(link.near) || is_left_out(link.far)) continue;
    if (!is_switch(link.near) && !is_switch(link.far)) {
      fail("{}: two adapters are cabled back to back; describe such a pair as torus:2",
           file.place(link.line));
    }
    if (is_switch(link.near) && is_switch(link.far) && link.near.guid == link.far.guid) continue;
    const auto near = cable_at.emplace(id(link.near), cables.size()).first->second;
    const auto far = cable_at.emplace(id(link.far), cables.size()).first->second;
    if (near != far) {
      fail("{}: line {} cables one of these ports elsewhere; keep one dump in the file",
           file.place(link.line), cables[std::min(near, far)].line);
    }
    if (near == cables.size()) {
      cables.push_back(std::move(link));
      seen_from_both.push_back(false);
    } else if (id(cables[near].near) != id(link.near)) {
      seen_from_both[near] = true;
      // Where the two ends disagree, the slower one holds.
      auto& rate = cables[near].rate;
      if (!rate || (link.rate && link.rate < rate)) rate = link.rate;
    }
  }
  const auto lone = std::find(seen_from_both.begin(), seen_from_both.end(), false);
  if (lone != seen_from_both.end()) {
    warnings.push_back(
        fmt::format("{}: the dump may be cut off: it lists {} from one end only, this one first",
                    file.place(cables[lone - seen_from_both.begin()].line),
                    counted(std::count(lone, seen_from_both.end(), false), "cable")));
  }
  for (auto& cable : cables) {
    if (!is_switch(cable.far)) std::swap(cable.near, cable.far);
  }
  return cables;
}

struct Device {
  const IbPort* port;
  std::string name;
  int vertex = 0;
};
using Devices = std::map<std::string, Device>;  ///< By GUID.

/// Gives each device whose name is shared or empty the one that `rename` makes.
template <class Rename>
void rename_clashes(Devices& devices, const Rename& rename) {
  std::unordered_map<std::string, int> uses;
  for (const auto& entry : devices) ++uses[entry.second.name];
  for (auto& [guid, device] : devices) {
    if (device.name.empty() || uses[device.name] > 1) device.name = rename(device);
  }
}

void name_devices(Devices& adapters, Devices& switches) {
  for (auto& [guid, device] : switches) device.name = switch_name(device.port->description);
  rename_clashes(switches, [](const Device& device) { return "S-" + device.port->guid; });
  for (auto& [guid, device] : adapters) device.name = host_name(device.port->description);
  rename_clashes(adapters, [](const Device& device) -> std::string {
    if (device.name.empty()) return "";
    const auto card = trim(std::string_view{device.port->description}.substr(device.name.size()));
    return device.name + "/" + as_name(std::string{card});
  });
  rename_clashes(adapters, [](const Device& device) { return "H-" + device.port->guid; });
}

/// Orders switches by name, and adapters by their switch and port, whatever the dump's order.
void add_devices(Wiring& wiring, const std::vector<IbLink>& cables, Devices& adapters,
                 Devices& switches) {
  std::map<std::pair<std::string, std::string>, Device*> switch_order;
  for (auto& [guid, device] : switches) switch_order[{sort_key(device.name), guid}] = &device;
  int position = 0;
  for (auto& entry : switch_order) entry.second->vertex = position++;
  std::map<std::pair<int, int>, Device*> adapter_order;
  for (const auto& cable : cables) {
    if (is_switch(cable.near)) continue;
    adapter_order[{switches[cable.far.guid].vertex, cable.far.number}] = &adapters[cable.near.guid];
  }
  for (auto& [place, device] : adapter_order) device->vertex = -1;
  for (auto& [place, device] : adapter_order) {
    if (device->vertex >= 0) continue;
    device->vertex = wiring.add_endpoint(device->name);
    const std::string host = host_name(device->port->description);
    wiring.hosts.push_back(host.empty() ? device->name : host);
  }
  for (auto& [key, device] : switch_order) device->vertex = wiring.add_switch(device->name);
}

/// Interleaves parallel cables round-robin over the neighbours, as single-path routing expects.
void order_cables(std::vector<Cable>& cables) {
  const auto ends = [](const Cable& cable) { return std::tuple{cable.a, cable.b, cable.rate}; };
  std::ranges::sort(cables, {}, ends);
  std::vector<std::vector<Cable>> rounds;
  for (std::size_t i = 0, round = 0; i < cables.size(); ++i) {
    const bool parallel = i > 0 && cables[i].a == cables[i - 1].a && cables[i].b == cables[i - 1].b;
    round = parallel ? round + 1 : 0;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(cables[i]);
  }
  cables.clear();
  for (const auto& round : rounds) cables.insert(cables.end(), round.begin(), round.end());
}

}  // namespace

Wiring wire_ib_links(const TextFile& file, std::vector<IbLink> links,
                     std::vector<std::string> warnings) {
  Wiring wiring{.warnings = std::move(warnings)};
  const auto cables = distinct_cables(file, std::move(links), wiring.warnings);
  Devices adapters;
  Devices switches;
  const auto device_at = [&](const IbPort& port) -> Device& {
    return (is_switch(port) ? switches : adapters).emplace(port.guid, Device{&port}).first->second;
  };
  for (const auto& cable : cables) {
    device_at(cable.near);
    device_at(cable.far);
  }
  if (adapters.empty()) {
    fail(
        "{}: no host adapter is cabled to a switch; save all that ibnetdiscover or iblinkinfo "
        "prints, without options that select devices or ports",
        file.name());
  }
  name_devices(adapters, switches);
  with_context(file.name(), [&] {
    add_devices(wiring, cables, adapters, switches);
    for (const auto& cable : cables) {
      const auto [a, b] = std::minmax(device_at(cable.near).vertex, device_at(cable.far).vertex);
      wiring.connect(a, b, is_switch(cable.near) ? Medium::optical : Medium::copper).rate =
          cable.rate.value_or(default_link_rate);
    }
  });
  const auto unrated = [](const IbLink& cable) { return !cable.rate; };
  if (const auto first = std::find_if(cables.begin(), cables.end(), unrated);
      first != cables.end()) {
    wiring.warnings.push_back(fmt::format(
        "{}: no known speed for {}, this one first; {} is assumed unless bw= is given",
        file.place(first->line), counted(std::count_if(first, cables.end(), unrated), "cable"),
        format_rate(default_link_rate)));
  }
  order_cables(wiring.cables);
  wiring.group_by_switch("leaf");
  return wiring;
}

}  // namespace gradex::topology
