#include "predict/simulator/machine.hpp"

#include <set>

#include "core/errors.hpp"
#include "core/names.hpp"
#include "core/toml_file.hpp"

namespace gradex::predict {
namespace {

std::string with_unit(const TomlValue& entry, std::string_view example) {
  if (!entry.text)
    fail("{0} needs a unit, in quotes; write it like {0} = \"{1}\"", entry.key, example);
  return *entry.text;
}

double rate_in(const TomlValue& entry) {
  const double rate = parse_rate(with_unit(entry, "25GB/s"));
  if (rate < 1) fail("{} must be above zero; leave it out to charge nothing", entry.key);
  return rate;
}

double seconds_in(const TomlValue& entry) { return parse_time(with_unit(entry, "1.5us")).count(); }

double number_from(const TomlValue& entry, double min, double max) {
  if (!entry.number || !(*entry.number >= min && *entry.number <= max))
    fail("{} must be a number from {:g} to {:g}, without quotes; write 95% as 0.95", entry.key, min,
         max);
  return *entry.number;
}

bool boolean_in(const TomlValue& entry) {
  if (!entry.boolean) fail("{} must be true or false, without quotes", entry.key);
  return *entry.boolean;
}

void set_machine_key(Machine& machine, const std::string& key, const TomlValue& entry) {
  Costs& host = machine.host;
  if (key == "format") require_format_one(entry);
  if (key == "link_bandwidth") machine.link_rate = rate_in(entry);
  if (key == "link_efficiency")
    machine.link_efficiency = number_from(entry, 1e-6, Machine::max_efficiency);
  if (key == "routing") machine.routing = topology::routing_names(entry.text.value_or(""));
  if (key == "message") host.message = seconds_in(entry);
  if (key == "handshake") host.handshake = seconds_in(entry);
  if (key == "eager_limit")
    host.eager_bytes =
        entry.text ? static_cast<double>(parse_size(*entry.text)) : number_from(entry, 0, 1e15);
  if (key == "sum_rate") host.sum_per_byte = 1 / rate_in(entry);
  if (key == "local_message") host.local_message = seconds_in(entry);
  if (key == "copy_rate") host.copy_per_byte = 1 / rate_in(entry);
  if (key == "ranks_per_node")
    machine.ranks_per_node = parse_int(fmt::format("{}", number_from(entry, 1, 1024)), 1, 1024);
  if (key == "error") machine.error = number_from(entry, 0, Machine::max_error);
  if (key == "oversubscribed") machine.oversubscribed = boolean_in(entry);
  if (key == "whole_messages") machine.whole_messages = boolean_in(entry);
}

}  // namespace

Costs Machine::costs_on(const topology::Fabric& fabric) const {
  Costs costs = host;
  const bool uses_own_rate = link_rate && !fabric.rate_given() && fabric.links() > 0;
  costs.link_slowness =
      uses_own_rate ? fabric.fastest_rate() / (*link_rate * fabric.planes()) : 1 / link_efficiency;
  return costs;
}

std::vector<std::string> Machine::warnings() const {
  constexpr double poor_fit = 0.25;
  const std::string subject = name.empty() ? "The machine" : name;
  std::vector<std::string> sentences;
  if (oversubscribed)
    sentences.push_back(
        subject +
        " was fitted to ranks that shared CPU cores, so its costs say little about a network.");
  if (error > poor_fit)
    sentences.push_back(fmt::format("{} fits its measurements poorly, with an error of {:.0f}%.",
                                    subject, 100 * *error));
  return sentences;
}

Machine parse_machine(const TextFile& file) {
  const std::vector<std::string> names{
      "format",         "link_bandwidth", "link_efficiency", "routing",       "message",
      "handshake",      "eager_limit",    "sum_rate",        "local_message", "copy_rate",
      "ranks_per_node", "error",          "oversubscribed",  "whole_messages"};
  Machine machine{file.name()};
  std::set<std::string> seen;
  const TomlValue root = parse_toml(
      file, "write lines like sum_rate = \"12GB/s\", or make the file with 'gradex calibrate'");
  for (const TomlValue& entry : root.items) {
    with_context(file.place(entry.line), [&] {
      const std::size_t index = find_name(excerpt(entry.key), names, "key");
      if (!seen.insert(names[index]).second) fail("{} is given twice; keep one", entry.key);
      set_machine_key(machine, names[index], entry);
    });
  }
  if (seen.empty()) fail("{} has no settings; make it with 'gradex calibrate'", file.name());
  // Release 0.1.0 predicted with whole messages, and its fits have an error but not this key.
  if (!seen.contains("whole_messages")) machine.whole_messages = machine.error.has_value();
  return machine;
}

Machine read_machine(const std::string& path) {
  return parse_machine(TextFile::read(path, 64 * KiB));
}

std::string machine_text(const Machine& machine) {
  std::string text = "format = 1\n";
  const auto rate = [&](const char* key, double per_byte) {
    if (per_byte > 0) text += fmt::format("{} = \"{:.6f}GB/s\"\n", key, 1e-9 / per_byte);
  };
  const auto time = [&](const char* key, double seconds) {
    if (seconds > 0) text += fmt::format("{} = \"{:.4f}us\"\n", key, 1e6 * seconds);
  };
  if (machine.link_rate) rate("link_bandwidth", 1 / *machine.link_rate);
  if (machine.link_efficiency != 1)
    text += fmt::format("link_efficiency = {:.5g}\n", machine.link_efficiency);
  if (machine.routing)
    text += fmt::format("routing = \"{}\"\n", topology::routing_names[*machine.routing]);
  time("message", machine.host.message);
  time("handshake", machine.host.handshake);
  if (machine.host.handshake > 0)
    text += fmt::format("eager_limit = {:.0f}\n", machine.host.eager_bytes);
  rate("sum_rate", machine.host.sum_per_byte);
  time("local_message", machine.host.local_message);
  rate("copy_rate", machine.host.copy_per_byte);
  text += fmt::format("ranks_per_node = {}\n", machine.ranks_per_node);
  if (machine.error) text += fmt::format("error = {:.4f}\n", *machine.error);
  if (machine.oversubscribed) text += "oversubscribed = true\n";
  return text + fmt::format("whole_messages = {}\n", machine.whole_messages);
}

}  // namespace gradex::predict
