#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text_file.hpp"

namespace gradex {

enum class IbRole { adapter, network_switch, router };

struct IbPort {
  IbRole role;
  std::string guid;  ///< The node's; for an adapter in the `--ports` format, the port's.
  std::string description;
  int number = 0;
};

/// One line of an ibnetdiscover dump. A whole dump lists each cable from both its ends.
struct IbLink {
  int line;
  IbPort near;
  IbPort far;
  std::optional<double> rate;  ///< Of data, in bytes a second.
};

std::vector<IbLink> parse_ib_links(const TextFile& file);

}  // namespace gradex
