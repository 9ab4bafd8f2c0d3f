// Reads what iblinkinfo prints. Each line describes one port, and the port at its cable's far end:
//
//   [GUID] ["NAME"] LID PORT[ ] ==( 4X 53.125 Gbps Active/ LinkUp)==> [GUID] LID PORT[ ] "NAME" ( )
//
// Each format omits something. The default one has a heading for each device but no far GUID, so
// the far device is found through the line that describes the same cable from its other end.
// That of --line has both GUIDs but no roles, so a switch is known by having several ports.
#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "core/text.hpp"
#include "topology/fabric/files/ib_links.hpp"
#include "topology/fabric/files/readers.hpp"

namespace gradex::topology {
namespace {

struct PortLine {
  IbLink link;
  int near_lid = 0;
  int far_lid = 0;
  bool has_heading = false;  ///< With one, the near role is known and the far GUID is not.
  bool cabled = false;
  bool active = false;
  bool down = false;
  bool degraded = false;
};

[[noreturn]] void refuse_incomplete() {
  fail("the line is incomplete; save all that iblinkinfo prints, unedited and without --diff");
}

bool is_port_line(std::string_view text) {
  return text.find("==(") != npos && !text.starts_with('#');
}

/// Parses "4X 25.78125 Gbps Active/ LinkUp", which gives the signalling rate of one lane.
std::optional<double> rate_in_state(std::string_view state) {
  // Rates are matched by prefix, since the tool's versions print different numbers of digits.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> generations{
      {{"2.5", "sdr"},
       {"5.0", "ddr"},
       {"10.0", "qdr"},
       {"10.3", "fdr10"},
       {"14.0", "fdr"},
       {"25.7", "edr"},
       {"53.1", "hdr"},
       {"106.2", "ndr"},
       {"212.5", "xdr"}}};
  const std::string width{take_word(state)};
  const std::string_view speed = take_word(state);
  if (state.find("fdr10") != npos) return rate_named(width + "fdr10");
  for (const auto& [prefix, generation] : generations) {
    if (speed.starts_with(prefix)) return rate_named(width + std::string{generation});
  }
  return std::nullopt;
}

/// Reads "[GUID] ["NAME"] LID PORT" into `port`, and returns the LID.
int parse_address(std::string_view text, IbPort& port) {
  text = trim(text);
  if (lower(text.substr(0, 2)) == "0x") port.guid = parse_guid(take_word(text));
  if (const auto quote = text.rfind('"'); quote != npos) {
    port.description = outermost(text, '"');
    text.remove_prefix(quote + 1);
  }
  const std::string_view lid = take_word(text);
  const std::string_view number = take_word(text);
  if (number.empty() || !trim(text).empty()) refuse_incomplete();
  port.number = parse_port(number);
  return with_context("LID", [&] { return parse_int(excerpt(lid), 0, 0xffff); });
}

/// "Switch: 0x0002c90200400000 NAME:" or "CA: NAME:". Old versions have no colon after Switch.
std::optional<IbPort> parse_heading(std::string_view text) {
  if (!text.ends_with(':')) return std::nullopt;
  text.remove_suffix(1);
  const std::string role = lower(take_word(text));
  if (role == "ca:") return IbPort{IbRole::adapter, "", std::string{trim(text)}};
  if (role == "router:") return IbPort{IbRole::router, "", std::string{trim(text)}};
  if (role != "switch:" && role != "switch") return std::nullopt;
  std::string guid = parse_guid(take_word(text));
  return IbPort{IbRole::network_switch, std::move(guid), std::string{trim(text)}};
}

/// `device` is that of the last heading. An adapter takes the GUID of its first port.
PortLine parse_link_info(const TextLine& line, std::optional<IbPort>& device) {
  if (line.text.size() > KiB) fail("the line is past the limit of 1 KiB; save the dump again");
  const auto open = line.text.find("==(");
  const auto close = line.text.find("==>", open);
  if (close == npos) refuse_incomplete();
  const std::string_view near = line.text.substr(0, open);
  const std::string state = lower(line.text.substr(open + 3, close - open - 3));
  const std::string_view far = line.text.substr(close + 3);

  PortLine port{.link = {.line = line.number}, .has_heading = near.find('"') == npos};
  port.near_lid = parse_address(near.substr(0, near.rfind('[')), port.link.near);
  if (port.has_heading) {
    if (!device) fail("a port comes before any Switch: or CA: line; save the dump from its start");
    if (device->guid.empty()) device->guid = port.link.near.guid;
    device->number = port.link.near.number;
    port.link.near = *device;
  }
  if (port.link.near.guid.empty()) refuse_incomplete();
  port.down = state.find("down") != npos;
  port.cabled = !port.down && lower(trim(far)) != "\"port not available\"";
  if (!port.cabled) return port;

  if (std::count(far.begin(), far.end(), '"') < 2) refuse_incomplete();
  port.far_lid = parse_address(far.substr(0, far.find('[')), port.link.far);
  if (port.link.far.guid.empty() != port.has_heading) refuse_incomplete();
  port.link.far.description = outermost(far, '"');
  port.link.rate = rate_in_state(state);
  port.active = state.find("active") != npos;
  port.degraded = lower(far.substr(far.rfind('"'))).find("could be") != npos;
  return port;
}

/// Fills in the far GUIDs of the default format. A device without lines is named after its LID.
void find_far_devices(const TextFile& file, std::vector<PortLine>& ports) {
  using End = std::tuple<int, int, std::string>;
  const auto end = [](int lid, const IbPort& port) {
    return End{lid, port.number, port.description};
  };
  std::map<std::pair<End, End>, const IbLink*> by_ends;
  std::map<std::pair<int, std::string>, const IbPort*> by_lid;
  for (const PortLine& port : ports) {
    if (!port.has_heading) continue;
    const IbLink& link = port.link;
    if (port.near_lid != 0) by_lid[{port.near_lid, link.near.description}] = &link.near;
    if (!port.cabled) continue;
    const IbLink* first =
        by_ends
            .emplace(std::pair{end(port.near_lid, link.near), end(port.far_lid, link.far)}, &link)
            .first->second;
    if (first->near.guid != link.near.guid) {
      fail(
          "{}: line {} has the same LIDs, ports and names, so the cables cannot be told apart; "
          "save the output of iblinkinfo --line",
          file.place(link.line), first->line);
    }
  }
  for (PortLine& port : ports) {
    if (!port.has_heading || !port.cabled) continue;
    IbPort& far = port.link.far;
    const auto mirror = by_ends.find({end(port.far_lid, far), end(port.near_lid, port.link.near)});
    const auto owner = by_lid.find({port.far_lid, far.description});
    if (mirror != by_ends.end()) {
      far.guid = mirror->second->near.guid;
    } else if (owner != by_lid.end()) {
      far.guid = owner->second->guid;
    } else {
      far.guid = port.far_lid != 0 ? fmt::format("lid{}", port.far_lid) : far.description;
    }
  }
}

/// Gives a role to each device that has no heading, and returns how many have no lines at all.
int assign_roles(std::vector<PortLine>& ports) {
  std::map<std::string, std::set<int>> numbers;
  std::map<std::string, IbRole> roles;
  std::set<std::string> listed;
  for (const PortLine& port : ports) {
    const IbPort& near = port.link.near;
    numbers[near.guid].insert(near.number);
    listed.insert(near.guid);
    if (port.has_heading) roles[near.guid] = near.role;
    if (port.cabled) numbers[port.link.far.guid].insert(port.link.far.number);
  }
  // Each port of an adapter has a GUID and a LID of its own, and its number is 1 or 2.
  for (const auto& [guid, seen] : numbers) {
    roles.emplace(guid,
                  seen.size() > 1 || *seen.begin() > 2 ? IbRole::network_switch : IbRole::adapter);
  }
  for (PortLine& port : ports) {
    port.link.near.role = roles.at(port.link.near.guid);
    if (port.cabled) port.link.far.role = roles.at(port.link.far.guid);
  }
  return static_cast<int>(numbers.size() - listed.size());
}

/// The --line format has only the GUIDs of ports. Those of one adapter are consecutive.
void join_adapter_ports(std::vector<PortLine>& ports) {
  std::map<std::pair<std::uint64_t, std::string>, std::string> guid_of_adapter;
  for (PortLine& port : ports) {
    if (port.has_heading || !port.cabled) continue;
    for (IbPort* end : {&port.link.near, &port.link.far}) {
      if (end->role != IbRole::adapter) continue;
      const std::uint64_t base = std::stoull(end->guid, nullptr, 16) - end->number;
      end->guid =
          guid_of_adapter.emplace(std::pair{base, end->description}, end->guid).first->second;
    }
  }
}

std::vector<std::string> port_warnings(const TextFile& file, const std::vector<PortLine>& ports) {
  std::vector<std::string> warnings;
  const auto warn = [&](std::string_view what, const auto& applies) {
    const auto first = std::find_if(ports.begin(), ports.end(), applies);
    if (first == ports.end()) return;
    warnings.push_back(fmt::format("{}: {} ({}, this one first)", file.place(first->link.line),
                                   what,
                                   counted(std::count_if(first, ports.end(), applies), "port")));
  };
  warn("some links are narrower or slower than their ports allow, and are read as they run",
       [](const PortLine& port) { return port.degraded; });
  warn("some links are up but not Active, and are read as working",
       [](const PortLine& port) { return port.cabled && !port.active; });
  warn("some links are up but their far end did not answer, and are left out",
       [](const PortLine& port) { return !port.cabled && !port.down; });
  return warnings;
}

}  // namespace

bool is_iblinkinfo_dump(const TextFile& file) {
  const auto lines = file.lines();
  return std::any_of(lines.begin(), lines.end(), [](const TextLine& line) {
    return is_port_line(line.text) && line.text.find("==>") != npos;
  });
}

Wiring read_iblinkinfo(const TextFile& file) {
  std::vector<PortLine> ports;
  std::optional<IbPort> device;
  for (const TextLine& line : file.lines()) {
    with_context(file.place(line.number), [&] {
      if (is_port_line(line.text)) {
        ports.push_back(parse_link_info(line, device));
      } else if (auto heading = parse_heading(line.text)) {
        device = std::move(heading);
      }
    });
  }
  find_far_devices(file, ports);
  std::vector<std::string> warnings = port_warnings(file, ports);
  if (const int unlisted = assign_roles(ports); unlisted > 0) {
    warnings.push_back(
        fmt::format("{}: the dump has no lines for {}; one that is seen only at port 1 or only at "
                    "port 2 is read as an adapter, and any other as a switch",
                    file.name(), counted(unlisted, "device")));
  }
  join_adapter_ports(ports);
  std::vector<IbLink> links;
  for (PortLine& port : ports) {
    if (port.cabled) links.push_back(std::move(port.link));
  }
  return wire_ib_links(file, std::move(links), std::move(warnings));
}

}  // namespace gradex::topology
