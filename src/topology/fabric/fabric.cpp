#include "topology/fabric/fabric.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/errors.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"

namespace gradex::topology {
namespace {

constexpr std::size_t max_cable_name_length = 600;

std::optional<int> vertex_named(const Fabric& fabric, std::string_view text) {
  text = trim(text);
  const auto& names = fabric.wiring().names;
  auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) {
    found = std::find_if(names.begin(), names.end(), [wanted = lower(text)](const auto& name) {
      return name.size() == wanted.size() && lower(name) == wanted;
    });
  }
  if (found != names.end()) return static_cast<int>(found - names.begin());
  int number = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end) return std::nullopt;
  return number >= 0 && number < fabric.endpoints() ? std::optional{number} : std::nullopt;
}

std::vector<int> cables_between(const Fabric& fabric, int one, int other) {
  std::vector<int> found;
  for (int link = 0; link < fabric.links(); ++link) {
    if (fabric.from(link) == one && fabric.to(link) == other) found.push_back(link / 2);
  }
  return found;
}

/// Names may contain the separator themselves, so every position is tried.
std::pair<int, int> find_ends(const Fabric& fabric, std::string_view text) {
  std::optional<std::string_view> unknown;
  for (std::size_t at = 0; at < text.size() && text.size() <= max_cable_name_length; ++at) {
    if (text[at] != '-' && text[at] != ':') continue;
    const auto one = vertex_named(fabric, text.substr(0, at));
    const auto other = vertex_named(fabric, text.substr(at + 1));
    if (one && other) return {*one, *other};
    if (one || other) unknown = one ? text.substr(at + 1) : text.substr(0, at);
  }
  if (unknown) fabric.find_vertex(*unknown);
  fail("'{}' does not name a cable; write its two ends, like {}", excerpt(text),
       fabric.cables().empty() ? "e0-e1" : fabric.cable_name(0));
}

[[noreturn]] void refuse_unjoined(const Fabric& fabric, int one, int other) {
  std::vector<std::string> peers;
  for (const auto& port : fabric.ports(one)) {
    const auto& peer = fabric.name(port.peer);
    if (peers.size() < 6 && std::count(peers.begin(), peers.end(), peer) == 0) {
      peers.push_back(peer);
    }
  }
  fail("no cable joins {} and {}; name a neighbour of {}{}", fabric.name(one), fabric.name(other),
       fabric.name(one), peers.empty() ? "" : ", such as " + list_of(peers, "or"));
}

}  // namespace

PortTable::PortTable(int vertices, std::span<const Cable> cables, Cables which)
    : first_(vertices + 1) {
  const auto listed = [&](const Cable& cable) { return which == Cables::all || !cable.failed; };
  for (const Cable& cable : cables) {
    if (!listed(cable)) continue;
    ++first_[cable.a + 1];
    ++first_[cable.b + 1];
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  ports_.resize(first_.back());
  std::vector<int> next = first_;
  for (int index = 0; index < std::ssize(cables); ++index) {
    const Cable& cable = cables[index];
    if (!listed(cable)) continue;
    ports_[next[cable.a]++] = {2 * index, cable.b};
    ports_[next[cable.b]++] = {2 * index + 1, cable.a};
  }
}

Fabric::Fabric(Wiring wiring, FabricOrigin origin)
    : wiring_{std::move(wiring)},
      origin_{std::move(origin)},
      ports_{vertices(), cables(), PortTable::Cables::working},
      levels_(vertices()) {
  std::vector<int> queue(endpoints());
  std::iota(queue.begin(), queue.end(), 0);
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const int vertex = queue[next];
    for (const auto& port : ports(vertex)) {
      if (is_endpoint(port.peer) || levels_[port.peer] > 0) continue;
      levels_[port.peer] = levels_[vertex] + 1;
      queue.push_back(port.peer);
    }
  }
}

const std::string& Fabric::host(int endpoint) const {
  return wiring_.hosts.empty() ? name(endpoint) : wiring_.hosts[endpoint];
}

std::vector<int> Fabric::usable_endpoints() const {
  std::vector<int> found;
  for (int endpoint = 0; endpoint < endpoints(); ++endpoint) {
    if (usable(endpoint)) found.push_back(endpoint);
  }
  return found;
}

int Fabric::find_vertex(std::string_view text) const {
  if (const auto vertex = vertex_named(*this, text)) return *vertex;
  const auto nearest = nearest_name(excerpt(text), wiring_.names);
  fail("no endpoint or switch is named '{}'{} Endpoints run from {} to {}{}.", excerpt(text),
       nearest ? fmt::format("; did you mean '{}'?", *nearest) : ".", name(0),
       name(endpoints() - 1),
       vertices() == endpoints()
           ? ""
           : fmt::format(", switches from {} to {}", name(endpoints()), name(vertices() - 1)));
}

int Fabric::find_cable(std::string_view text) const {
  const auto mark = text.rfind('#');
  const auto [one, other] = find_ends(*this, text.substr(0, mark));
  const auto parallel = cables_between(*this, one, other);
  if (parallel.empty()) refuse_unjoined(*this, one, other);
  if (mark != std::string_view::npos) {
    return parallel[parse_int(text.substr(mark + 1), 1, static_cast<int>(parallel.size())) - 1];
  }
  for (const int cable : parallel) {
    if (!cables()[cable].failed) return cable;
  }
  fail("every cable between {} and {} has already failed; name another", name(one), name(other));
}

std::string Fabric::cable_name(int cable) const {
  const auto [one, other] = std::minmax(cables()[cable].a, cables()[cable].b);
  const bool hyphenated = (name(one) + name(other)).find('-') != std::string::npos;
  std::string ends = fmt::format("{}{}{}", name(one), hyphenated ? ':' : '-', name(other));
  const auto parallel = cables_between(*this, one, other);
  if (parallel.size() == 1) return ends;
  return fmt::format("{}#{}", ends,
                     std::find(parallel.begin(), parallel.end(), cable) - parallel.begin() + 1);
}

double Fabric::fastest_rate() const {
  double fastest = 0;
  for (const Cable& cable : cables()) fastest = std::max(fastest, cable.rate);
  return fastest;
}

void Fabric::fail_cables(std::span<const int> cables) {
  if (cables.empty()) return;
  for (const int cable : cables) wiring_.cables[cable].failed = true;
  ports_ = {vertices(), wiring_.cables, PortTable::Cables::working};
  has_failures_ = true;
}

double Fabric::port_rate(int vertex) const {
  double rate = 0;
  for (const FabricPort& port : ports(vertex)) rate += cable_of(port.link).rate;
  return rate;
}

}  // namespace gradex::topology
