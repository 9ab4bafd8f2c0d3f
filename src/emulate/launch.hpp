#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fabric/fabric.hpp"

namespace gradex {

/// Cables to slow down: to a rate, or to a share of what they would have.
struct SlowPart {
  std::string name;
  std::vector<int> cables;
  std::optional<double> rate;
  double share = 1;
};

struct EmulationRequest {
  std::string command_line;
  std::vector<SlowPart> slow_parts;
  std::vector<std::string> command;  ///< gradex's own arguments, to run on every usable endpoint.
  std::function<void(std::string_view)> warn;
};

/// Wires the fabric, settles and tries its rate, runs the command over it, and returns the
/// command's exit status. Without `bw=` in the spec, the rate is the highest of a few that the
/// machine carries.
int emulate(Fabric fabric, const EmulationRequest& request);

}  // namespace gradex
