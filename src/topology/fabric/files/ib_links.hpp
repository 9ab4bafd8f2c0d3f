#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text_file.hpp"
#include "topology/fabric/wiring.hpp"

namespace gradex::topology {

enum class IbRole { adapter, network_switch, router };

struct IbPort {
  IbRole role;
  std::string guid;  ///< The device's GUID, or the port's for an adapter in the `--ports` format.
  std::string description;
  int number = 0;
};

/// One line of an ibnetdiscover or iblinkinfo dump. A whole dump lists each cable from both its
/// ends.
struct IbLink {
  int line;
  IbPort near;
  IbPort far;
  std::optional<double> rate;  ///< The data rate in bytes per second.
};

/// Makes each host adapter an endpoint. `warnings` are those from reading the file.
Wiring wire_ib_links(const TextFile& file, std::vector<IbLink> links,
                     std::vector<std::string> warnings);

// Fields that the InfiniBand tools have in common.

/// Removes the first word from `text`, and returns it.
std::string_view take_word(std::string_view& text);
/// The text between the outermost quotes, since a description may hold more of them.
std::string outermost(std::string_view text, char quote);
/// The data rate in bytes a second of a width and a speed, such as "4xNDR".
std::optional<double> rate_named(std::string_view word);
std::string parse_guid(std::string_view text);
int parse_port(std::string_view text);

}  // namespace gradex::topology
