// Reads Slurm's topology.yaml: a list of named topologies, each of one type.
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/names.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "topology/fabric/files/slurm_entries.hpp"
#include "topology/fabric/hostlist.hpp"

namespace gradex::topology {
namespace {

constexpr std::size_t max_yaml_bytes = 4 * MiB;
constexpr int max_yaml_depth = 32;

/// The file without terminal noise, and with every line at its own number.
std::string yaml_text(const TextFile& file) {
  std::string text;
  int number = 1;
  bool begun = false;
  bool ended = false;
  for (const TextLine& line : file.lines()) {
    if (line.text.starts_with("---") || line.text == "...") {
      ended = begun;
    } else if (!line.text.starts_with('#') && !line.text.starts_with('%')) {
      if (ended)
        fail("{}: a second YAML document begins; keep all topologies in one list",
             file.place(line.number));
      begun = true;
    }
    text.append(line.number - std::exchange(number, line.number), '\n');
    // YAML forbids tabs in indentation, but editors insert them.
    for (const char blank : indentation_of(file, line)) text.append(blank == '\t' ? 8 : 1, ' ');
    text.append(line.text);
  }
  return text;
}

/// An alias shares its anchor's node, so a small file can stand for a huge or an endless one.
/// Visiting it as if every alias were written out bounds all later work.
void check_expansion(const YAML::Node& node, int depth, std::size_t& bytes) {
  bytes += 1 + (node.IsScalar() ? node.Scalar().size() : 0);
  if (depth > max_yaml_depth || bytes > max_yaml_bytes) {
    fail("with its aliases written out, the file is past the limit of {} levels or {}",
         max_yaml_depth, format_size(max_yaml_bytes));
  }
  for (const auto& item : node) {
    if (node.IsMap()) check_expansion(item.first, depth + 1, bytes);
    check_expansion(node.IsMap() ? item.second : YAML::Node{item}, depth + 1, bytes);
  }
}

YAML::Node load_yaml(const TextFile& file) {
  if (file.text().size() > max_yaml_bytes) {
    fail("{}: the file is past the limit of {} for YAML", file.name(), format_size(max_yaml_bytes));
  }
  // yaml-cpp scans all open brackets into memory before it applies its own limit on nesting.
  const auto count = [&](char c) { return std::count(file.text().begin(), file.text().end(), c); };
  if (count('[') + count('{') - count(']') - count('}') > 1000) {
    fail("{}: more than 1000 brackets are never closed; check that it is the right file",
         file.name());
  }
  try {
    const YAML::Node root = YAML::Load(yaml_text(file));
    std::size_t bytes = 0;
    with_context(file.name(), [&] { check_expansion(root, 0, bytes); });
    return root;
  } catch (const YAML::Exception& error) {
    // This is yaml-cpp's message when its own limit on nesting is reached.
    const bool too_deep = error.msg == YAML::ErrorMsg::BAD_FILE;
    const bool has_tabs = file.text().find("\n\t") != npos;
    fail("{}: this is not valid YAML: {}{}", file.place(error.mark.line + 1),
         too_deep ? fmt::format("it nests past the limit of {} levels", max_yaml_depth) : error.msg,
         has_tabs ? "; indent with spaces instead of tabs" : "");
  }
}

/// One YAML mapping, whose keys are checked against those that Slurm defines.
class YamlFields {
 public:
  YamlFields(const TextFile& file, const YAML::Node& node, const std::vector<std::string>& keys)
      : file_{file}, place_{file.place(node.Mark().line + 1)} {
    if (!node.IsMap())
      fail("{}: a mapping with the key '{}' is expected here; check the indentation", place_,
           keys.front());
    for (const auto& item : node) {
      with_context(file.place(item.first.Mark().line + 1), [&] {
        const std::string& key = keys[find_name(excerpt(item.first.Scalar()), keys, "key")];
        if (!values_.emplace(key, item.second).second)
          fail("'{}' is given twice; start each item of a list with '- '", key);
      });
    }
  }

  const std::string& place() const { return place_; }
  bool has(const std::string& key) const {
    return values_.contains(key) && !values_.at(key).IsNull();
  }

  /// A scalar, or a list of them joined with commas. It is empty if the key has no value.
  std::string text(const std::string& key) const {
    if (!has(key)) return "";
    const YAML::Node& value = values_.at(key);
    if (value.IsScalar()) return value.Scalar();
    std::string joined;
    for (const auto& item : value) {
      if (!value.IsSequence() || !item.IsScalar())
        fail("{}: '{}' must be text or a list of it", place_, key);
      joined += (joined.empty() ? "" : ",") + item.Scalar();
    }
    return joined;
  }

  /// Whether the key is true, or holds settings of its own.
  bool is_on(const std::string& key) const {
    bool on = has(key);
    if (on && !values_.at(key).IsMap() && !YAML::convert<bool>::decode(values_.at(key), on)) {
      fail("{}: '{}' must be {}", place_, key,
           key == "cluster_default" || key == "flat" ? "true or false" : "a mapping");
    }
    return on;
  }

  YamlFields inside(const std::string& key, const std::vector<std::string>& keys) const {
    return {file_, values_.at(key), keys};
  }

  const YAML::Node& list(const std::string& key) const {
    if (!has(key) || !values_.at(key).IsSequence() || values_.at(key).size() == 0) {
      fail("{}: '{}' must list at least one item, each starting with '- '", place_, key);
    }
    return values_.at(key);
  }

 private:
  const TextFile& file_;
  std::string place_;
  std::map<std::string, YAML::Node> values_;
};

struct YamlTopology {
  YamlFields fields;
  std::string name;
  std::string type;
};

std::vector<YamlTopology> list_topologies(const TextFile& file) {
  const std::vector<std::string> types{"tree", "block", "flat", "ring", "torus3d"};
  std::vector<std::string> keys{"topology", "cluster_default", "enable_one_node_select"};
  keys.insert(keys.end(), types.begin(), types.end());
  const YAML::Node root = load_yaml(file);
  if (!root.IsSequence() || root.size() == 0) {
    fail("{}: a topology.yaml is a list; start each item with '- topology: NAME'", file.name());
  }
  std::vector<YamlTopology> topologies;
  std::set<std::string> names;
  for (const auto& item : root) {
    const YamlFields fields{file, item, keys};
    const std::string name = fields.text("topology");
    if (name.empty() || !names.insert(name).second) {
      fail("{}: each topology needs a name of its own, as in '- topology: NAME'", fields.place());
    }
    const auto is_on = [&](const std::string& type) { return fields.is_on(type); };
    if (std::count_if(types.begin(), types.end(), is_on) != 1) {
      fail("{}: topology {} needs exactly one of {}", fields.place(), excerpt(name),
           list_of(types, "or"));
    }
    topologies.push_back({fields, name, *std::find_if(types.begin(), types.end(), is_on)});
  }
  return topologies;
}

SlurmEntries tree_or_blocks(const TextFile& file, const YamlTopology& topology) {
  const bool blocks = topology.type == "block";
  using Keys = std::vector<std::string>;
  const Keys keys = blocks ? Keys{"blocks", "block_sizes"} : Keys{"switches"};
  const Keys item_keys = blocks ? Keys{"block", "nodes"} : Keys{"switch", "nodes", "children"};
  const YamlFields body = topology.fields.inside(topology.type, keys);
  SlurmEntries parsed{.are_blocks = blocks};
  if (const std::string sizes = body.text("block_sizes"); !sizes.empty()) {
    parsed.block_sizes = with_context(body.place(), [&] { return parse_block_sizes(sizes); });
  }
  for (const auto& node : body.list(keys.front())) {
    const YamlFields item{file, node, item_keys};
    const std::array texts{item.text(item_keys.front()), item.text("nodes"), item.text("children")};
    with_context(item.place(), [&] {
      parsed.add({item.place(), texts[0], expand_hostlist(texts[1]), expand_hostlist(texts[2])});
    });
  }
  return parsed;
}

/// A flat topology names no nodes, so it takes those of the file's trees and blocks.
SlurmEntries flat_topology(const TextFile& file, const YamlTopology& flat,
                           const std::vector<YamlTopology>& topologies) {
  SlurmEntries all;
  SlurmEntry single{flat.fields.place(), "flat"};
  for (const YamlTopology& topology : topologies) {
    if (topology.type != "tree" && topology.type != "block") continue;
    for (SlurmEntry& entry : tree_or_blocks(file, topology).entries) {
      single.nodes.insert(single.nodes.end(), entry.nodes.begin(), entry.nodes.end());
      // This applies the size limits to all the topologies together.
      with_context(file.name(), [&] { all.add(std::move(entry)); });
    }
  }
  if (single.nodes.empty()) {
    fail(
        "{}: topology {} is flat, and the file names no nodes; describe N nodes on one switch as "
        "fattree:leaves=1,hosts=N",
        single.place, excerpt(flat.name));
  }
  return {.entries = {single},
          .warnings = {fmt::format("{}: topology {} is flat, so the nodes of the file's trees and "
                                   "blocks are put on one switch",
                                   single.place, flat.name)}};
}

}  // namespace

bool is_topology_yaml(const TextFile& file) {
  const auto lines = file.lines();
  return std::any_of(lines.begin(), lines.end(), [](const TextLine& line) {
    const auto start = std::min(line.text.find_first_not_of("-[{\"' \t"), line.text.size());
    const std::string key =
        lower(line.text.substr(start, line.text.find_first_of("\"': \t", start) - start));
    return line.text.find(':') != npos &&
           (key == "topology" || key == "cluster_default" || key == "switches" ||
            key == "blocks") &&
           line.text.find('=') > line.text.find(':');
  });
}

SlurmEntries parse_topology_yaml(const TextFile& file, const std::optional<std::string>& name) {
  const std::vector<YamlTopology> topologies = list_topologies(file);
  std::vector<std::string> names;
  names.reserve(topologies.size());
  for (const YamlTopology& topology : topologies) names.push_back(topology.name);
  auto chosen = std::find_if(topologies.begin(), topologies.end(), [&](const YamlTopology& each) {
    return name ? each.name == *name : each.fields.is_on("cluster_default");
  });
  const bool found = chosen != topologies.end();
  const std::string choices = excerpt(list_of(names, "or"), 300);
  if (!found && name)
    fail("{}: no topology is named '{}'; choose {}", file.name(), excerpt(*name), choices);
  if (!found) chosen = topologies.begin();
  if (chosen->type == "ring" || chosen->type == "torus3d") {
    fail(
        "{}: topology {} is of type {}, which is not read; write a spec like torus:4x4x2, or "
        "choose another with ,topology=NAME",
        chosen->fields.place(), excerpt(chosen->name), chosen->type);
  }
  SlurmEntries parsed = chosen->type == "flat" ? flat_topology(file, *chosen, topologies)
                                               : tree_or_blocks(file, *chosen);
  if (!name && topologies.size() > 1) {
    parsed.warnings.push_back(fmt::format(
        "{}: topology {} is read, as {}; add ,topology=NAME to choose {}", file.name(),
        chosen->name, found ? "the cluster's default" : "the first in the file", choices));
  }
  return parsed;
}

}  // namespace gradex::topology
