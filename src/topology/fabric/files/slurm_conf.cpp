// Reads topology.conf with the line syntax of Slurm's parse_config.c: # starts a comment, a
// backslash escapes the next character or continues the line, and Include inserts another file.
#include <algorithm>
#include <filesystem>
#include <map>

#include "core/names.hpp"
#include "core/text.hpp"
#include "topology/fabric/files/slurm_entries.hpp"
#include "topology/fabric/hostlist.hpp"
#include "topology/fabric/wiring.hpp"

namespace gradex::topology {
namespace {

// Slurm sets no limits on Include, and would follow a cycle until it crashed.
constexpr std::size_t max_include_depth = 16;
constexpr int max_includes = 4096;
constexpr std::size_t max_included_bytes = 64 * MiB;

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
  auto equals = text.find('=');
  if (equals == npos) {
    fail(
        "'{}' is neither a topology.conf line, like SwitchName=s0 Nodes=n[1-4], nor part of an "
        "ibnetdiscover or iblinkinfo dump; correct it, or start it with #",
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

void add_line(SlurmEntries& parsed, Settings settings, const std::string& place) {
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
  SlurmEntry entry{.place = place, .name = settings[is_block ? "blockname" : "switchname"]};
  const auto listed = [&](const char* key) {
    return expand_hostlist(settings[key] == "(null)" ? "" : settings[key]);
  };
  entry.switches = listed("switches");
  // scontrol lists every node below an upper switch, though none is cabled to it.
  if (entry.switches.empty() || !settings.contains("level")) entry.nodes = listed("nodes");
  if (is_block && !entry.switches.empty()) fail("a block holds only Nodes; remove Switches");
  parsed.add(std::move(entry));
}

/// Appends `line` without its comment and escapes, and returns whether it is continued.
bool append_unescaped(std::string& text, std::string_view line) {
  for (std::size_t i = 0; i < line.size() && line[i] != '#'; ++i) {
    if (line[i] == '\\') {
      const auto next = line.find_first_not_of(" \t", ++i);
      if (next == npos || (next > i && line[next] == '#')) return true;
    }
    text += line[i];
  }
  return false;
}

std::string first_keyword(std::string_view text) {
  return lower(text.substr(0, text.find_first_of(" \t=")));
}

/// Joins the lines from `next` on that form one statement. Slurm puts no space between them, so a
/// line may break within a name; the next line's indentation stays.
std::string take_statement(const TextFile& file, const std::vector<TextLine>& lines,
                           std::size_t& next) {
  std::string text;
  while (append_unescaped(text, lines[next++].text) && next < lines.size()) {
    const std::string keyword = first_keyword(lines[next].text);
    const bool after_blank_line = lines[next].number > lines[next - 1].number + 1;
    const bool starts_statement = keyword == "switchname" || keyword == "blockname" ||
                                  keyword == "blocksizes" || keyword == "include";
    if (after_blank_line && starts_statement) break;
    text += indentation_of(file, lines[next]);
  }
  return std::string{trim(text)};
}

class ConfReader {
 public:
  SlurmEntries parsed;

  void read(const TextFile& file) {
    open_files_.emplace_back(file.name());
    const auto lines = file.lines();
    for (std::size_t next = 0; next < lines.size();) {
      const std::string place = file.place(lines[next].number);
      const std::string text = take_statement(file, lines, next);
      if (text.empty()) continue;
      with_context(place, [&] {
        if (first_keyword(text) == "include") {
          include(unquoted(trim(std::string_view{text}.substr(std::size("include") - 1))));
        } else {
          add_line(parsed, parse_settings(text), place);
        }
      });
    }
    open_files_.pop_back();
  }

 private:
  void include(std::string_view name) {
    if (name.empty() || name.starts_with('='))
      fail("Include needs a path, as in Include racks.conf");
    if (name.find("%c") != npos)
      fail("%c stands for a ClusterName, which this file lacks; write the name out");
    if (name.find('*') != npos) fail("Slurm expands no wildcards in Include; name each file");
    // A relative path starts from the folder of the file that includes it.
    const std::filesystem::path path = open_files_.back().parent_path() / name;
    std::error_code ignored;
    const auto is_same = [&](const auto& open) {
      return std::filesystem::equivalent(open, path, ignored);
    };
    if (std::any_of(open_files_.begin(), open_files_.end(), is_same)) {
      fail("{} includes itself; remove this Include", path.string());
    }
    // Opening a pipe or a terminal could wait for ever.
    if (std::filesystem::is_other(path, ignored))
      fail("{} is not a regular file; correct the path", path.string());
    const TextFile file = TextFile::read(path, max_included_bytes);
    included_bytes_ += file.text().size();
    if (open_files_.size() > max_include_depth || ++includes_ > max_includes ||
        included_bytes_ > max_included_bytes) {
      fail("Include is past the limit of {} levels, {} files or {} in all; merge some files",
           max_include_depth, max_includes, format_size(max_included_bytes));
    }
    read(file);
  }

  std::vector<std::filesystem::path> open_files_;
  int includes_ = 0;
  std::size_t included_bytes_ = 0;
};

}  // namespace

SlurmEntries parse_topology_conf(const TextFile& file) {
  ConfReader reader;
  reader.read(file);
  if (reader.parsed.entries.empty()) {
    fail(
        "{}: no switch or block is defined; add SwitchName or BlockName lines, or remove the # "
        "before them",
        file.name());
  }
  return std::move(reader.parsed);
}

}  // namespace gradex::topology
