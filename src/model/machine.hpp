#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text_file.hpp"
#include "fabric/routing.hpp"
#include "model/costs.hpp"

namespace gradex {

/// What a machine file says: measured properties that a fabric's spec does not have.
struct Machine {
  static constexpr double most_efficiency = 1.1;  ///< A fit may overshoot a little.
  static constexpr double most_error = 2;

  std::string name;                 ///< Empty for none.
  std::optional<double> link_rate;  ///< Of one plane, for a spec without bw=.
  double link_efficiency = 1;       ///< The share of a spec's own bw= that is payload.
  std::optional<Routing> routing;
  Costs host;
  int ranks_per_node = 1;
  std::optional<double> error;  ///< The median on points left out of its fit, as a share.
  bool oversubscribed = false;  ///< Fitted to ranks that took turns on CPUs.

  Costs costs_on(const Fabric& fabric) const;
  /// Why not to trust the fit, as sentences.
  std::vector<std::string> doubts() const;
};

Machine parse_machine(const TextFile& file);
Machine read_machine(const std::string& path);
/// The TOML that parse_machine reads.
std::string machine_text(const Machine& machine);

}  // namespace gradex
