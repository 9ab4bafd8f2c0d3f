#include "fabric/files/slurm_entries.hpp"

#include <bit>
#include <map>

#include "core/names.hpp"
#include "core/text.hpp"
#include "fabric/hostlist.hpp"
#include "fabric/wiring.hpp"

namespace gradex {
namespace {

constexpr std::size_t max_listed_names = 1 << 20;

using Settings = std::map<std::string, std::string>;

std::string key_named(std::string_view given) {
  static const std::vector<std::string> keys{"SwitchName", "Switches",  "Nodes",
                                             "LinkSpeed",  "BlockName", "BlockSizes"};
  std::string key = lower(given);
  // `scontrol show topology` adds these.
  if (key == "level" || key == "blockindex" || key == "blocksize" || key == "aggregatedblock") {
    return key;
  }
  if (key == "ringname") fail("rings are not read; describe one ring as torus:N");
  return lower(keys[find_name(excerpt(given), keys, "key")]);
}

std::string_view unquoted(std::string_view value) {
  const bool quoted = value.size() >= 2 && value.front() == '"' && value.back() == '"';
  return quoted ? value.substr(1, value.size() - 2) : value;
}

/// A value runs up to the word before the next '=', so blanks may stand in lists and around '='.
Settings parse_settings(std::string_view text) {
  if (lower(text.substr(0, text.find_first_of(" \t"))) == "include") {
    fail("Include is not followed; paste the included file in its place");
  }
  auto equals = text.find('=');
  if (equals == npos) {
    fail(
        "'{}' is neither a topology.conf line, like SwitchName=s0 Nodes=n[1-4], nor part of an "
        "ibnetdiscover dump; correct it, or start it with #",
        excerpt(text));
  }
  Settings settings;
  while (equals != npos) {
    const std::string key = key_named(trim(text.substr(0, equals)));
    text.remove_prefix(equals + 1);
    equals = text.find('=');
    const auto end = equals == npos
                         ? text.size()
                         : text.find_last_of(" \t", text.find_last_not_of(" \t=", equals));
    if (end == npos || end > equals) fail("a value is missing or holds '='; write KEY=VALUE");
    if (!settings.emplace(key, unquoted(trim(text.substr(0, end)))).second) {
      fail("{} is given twice; put each switch on a line of its own", key);
    }
    text.remove_prefix(end);
    equals = text.find('=');
  }
  return settings;
}

std::vector<int> parse_block_sizes(std::string_view text) {
  std::vector<int> sizes;
  for (const auto& field : split(text, ',')) {
    const int size = blame("BlockSizes", [&] { return parse_int(field, 1, max_endpoints); });
    if (!sizes.empty() && (size <= sizes.back() || size % sizes.back() != 0 ||
                           !std::has_single_bit(static_cast<unsigned>(size / sizes.back())))) {
      fail("BlockSizes: {} cannot follow {}; make each 2, 4, 8, ... times the one before", size,
           sizes.back());
    }
    sizes.push_back(size);
  }
  return sizes;
}

void add_line(SlurmEntries& parsed, Settings settings, int line) {
  if (settings.contains("aggregatedblock")) return;
  if (settings.contains("blocksizes")) {
    parsed.block_sizes = parse_block_sizes(settings["blocksizes"]);
    if (settings.size() == 1) return;
  }
  const bool is_block = settings.contains("blockname");
  if (is_block == settings.contains("switchname")) {
    fail("the line needs one SwitchName or BlockName; end a line with \\ to continue it");
  }
  if (!parsed.entries.empty() && is_block != parsed.are_blocks) {
    fail("switches and blocks are mixed; keep those of the plugin in use");
  }
  parsed.are_blocks = is_block;
  SlurmEntry entry{.line = line, .name = settings[is_block ? "blockname" : "switchname"]};
  if (entry.name.empty() || entry.name.size() > max_host_name_length ||
      entry.name.find_first_of(" \t,[]") != npos) {
    fail("'{}' is not one name; write it like SwitchName=s0 Nodes=n[1-4]", excerpt(entry.name));
  }
  const auto listed = [&](const char* key) {
    return expand_hostlist(settings[key] == "(null)" ? "" : settings[key]);
  };
  entry.switches = listed("switches");
  // scontrol lists every node below an upper switch, though none is cabled to it.
  if (entry.switches.empty() || !settings.contains("level")) entry.nodes = listed("nodes");
  if (is_block && !entry.switches.empty()) fail("a block holds only Nodes; remove Switches");
  if (!is_block && entry.nodes.empty() && entry.switches.empty()) {
    fail("switch {} has nothing below it; give it Nodes or Switches", entry.name);
  }
  parsed.entries.push_back(std::move(entry));
}

}  // namespace

SlurmEntries parse_slurm_entries(const TextFile& file) {
  SlurmEntries parsed;
  std::size_t listed_names = 0;
  const auto lines = file.lines();
  for (std::size_t next = 0; next < lines.size();) {
    const int number = lines[next].number;
    std::string text;
    for (bool continued = true; continued && next < lines.size(); ++next) {
      text += trim(lines[next].text.substr(0, lines[next].text.find('#')));
      continued = text.ends_with('\\');
      if (continued) text.back() = ' ';
    }
    if (trim(text).empty()) continue;
    blame(file.place(number), [&] {
      const auto before = parsed.entries.size();
      add_line(parsed, parse_settings(text), number);
      if (parsed.entries.size() == before) return;
      listed_names += parsed.entries.back().nodes.size() + parsed.entries.back().switches.size();
      if (listed_names > max_listed_names || parsed.entries.size() > max_switches) {
        fail("the file is past the limit of {} switches or {} listed names; check its ranges",
             max_switches, max_listed_names);
      }
    });
  }
  if (parsed.entries.empty()) {
    fail(
        "{}: no switch or block is defined; add SwitchName or BlockName lines, or remove the # "
        "before them",
        file.name());
  }
  return parsed;
}

}  // namespace gradex
