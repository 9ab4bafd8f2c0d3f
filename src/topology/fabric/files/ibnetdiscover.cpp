// Reads what ibnetdiscover prints, by default or with --ports.
#include <algorithm>

#include "core/text.hpp"
#include "core/units.hpp"
#include "topology/fabric/files/ib_links.hpp"
#include "topology/fabric/files/readers.hpp"

namespace gradex::topology {
namespace {

/// Takes `text` up to the end of the first `open`...`close`, and returns what they enclose.
std::string_view take_enclosed(std::string_view& text, char open, char close) {
  const auto begin = text.find(open);
  const auto end = begin == npos ? npos : text.find(close, begin + 1);
  if (end == npos) {
    fail("the line is incomplete: {}...{} is missing; save the dump again, unedited", open, close);
  }
  const auto inside = text.substr(begin + 1, end - begin - 1);
  text.remove_prefix(end + 1);
  return inside;
}

std::optional<IbRole> role_named(std::string_view word) {
  const std::string name = lower(word);
  if (name == "switch" || name == "sw" || name == "s") return IbRole::network_switch;
  if (name == "ca" || name == "hca" || name == "h") return IbRole::adapter;
  if (name == "rt" || name == "r") return IbRole::router;
  return std::nullopt;
}

/// Takes an identifier such as "S-0002c90200400000"; the description is in the comment after it.
IbPort take_node(std::string_view& text) {
  const auto id = take_enclosed(text, '"', '"');
  const auto role = id.find('-') == 1 ? role_named(id.substr(0, 1)) : std::nullopt;
  if (!role) fail("'{}' is not a node like S-0002c90200400000; save the dump again", excerpt(id));
  return {*role, parse_guid(id.substr(2)), outermost(text, '"')};
}

/// [3] "H-0002c90300a00000"[1](0002c90300a00001)  # "node7 HCA-1" lid 12 4xEDR
IbLink parse_port_line(const TextLine& line, const std::optional<IbPort>& owner) {
  if (!owner) fail("a port comes before any Switch or Ca line; save the dump from its start");
  std::string_view text = line.text;
  IbLink link{.line = line.number, .near = *owner};
  link.near.number = parse_port(take_enclosed(text, '[', ']'));
  link.far = take_node(text);
  link.far.number = parse_port(take_enclosed(text, '[', ']'));
  text.remove_prefix(text.rfind('"') + 1);
  while (!link.rate && !text.empty()) link.rate = rate_named(take_word(text));
  return link;
}

/// Takes "SW 109 35 0x0002c90200400000": role, LID, port and GUID.
IbPort take_listed_port(std::string_view& text) {
  const auto role = role_named(take_word(text));
  if (!role) fail("the line is incomplete: CA or SW is missing; save the dump again, unedited");
  take_word(text);
  const int number = parse_port(take_word(text));
  return {*role, parse_guid(take_word(text)), "", number};
}

/// CA 2 1 0x0002c90300a00001 4x QDR - SW 109 35 0x0002c90200400000 ( 'node7 HCA-1' - 'leaf' )
std::optional<IbLink> parse_listed_link(const TextLine& line) {
  std::string_view text = line.text;
  IbLink link{.line = line.number, .near = take_listed_port(text)};
  const std::string width{take_word(text)};
  link.rate = rate_named(width + std::string{take_word(text)});
  if (take_word(text) != "-") return std::nullopt;  // Nothing is plugged in.
  link.far = take_listed_port(text);
  link.near.description = trim(take_enclosed(text, '\'', '\''));
  link.far.description = outermost(text, '\'');
  return link;
}

enum class LineKind { node, port, listed_link, other };

LineKind kind_of(std::string_view text) {
  const auto is_number = [](std::string_view word) {
    return !word.empty() && word.find_first_not_of("0123456789") == npos;
  };
  if (text.starts_with('[') && is_number(text.substr(1, text.find(']') - 1))) return LineKind::port;
  const auto first = take_word(text);
  if (first.size() < 2 || !role_named(first) || !is_number(take_word(text))) return LineKind::other;
  return is_number(take_word(text)) ? LineKind::listed_link : LineKind::node;
}

}  // namespace

bool is_ibnetdiscover_dump(const TextFile& file) {
  const auto lines = file.lines();
  return std::any_of(lines.begin(), lines.end(), [](const TextLine& line) {
    return kind_of(line.text) != LineKind::other || line.text.starts_with("vendid=");
  });
}

Wiring read_ibnetdiscover(const TextFile& file) {
  std::vector<IbLink> links;
  std::optional<IbPort> owner;
  // Attributes, chassis headings, progress lines and warnings say nothing about cables.
  for (const auto& line : file.lines()) {
    const LineKind kind = kind_of(line.text);
    if (kind == LineKind::other) continue;
    with_context(file.place(line.number), [&] {
      if (line.text.size() > KiB) fail("the line is past the limit of 1 KiB; save the dump again");
      std::string_view text = line.text;
      if (kind == LineKind::node) {
        owner = take_node(text);
      } else if (kind == LineKind::port) {
        links.push_back(parse_port_line(line, owner));
      } else if (auto link = parse_listed_link(line)) {
        links.push_back(std::move(*link));
      }
    });
  }
  return wire_ib_links(file, std::move(links), {});
}

}  // namespace gradex::topology
