#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text_file.hpp"
#include "predict/simulator/costs.hpp"
#include "topology/fabric/routing.hpp"

namespace gradex::predict {

/// The contents of a machine file: measured properties that a fabric's spec does not have.
struct Machine {
  static constexpr double max_efficiency = 1.1;  ///< A fit may overshoot a little.
  static constexpr double max_error = 2;

  std::string name;                 ///< The file's name, or empty without a file.
  std::optional<double> link_rate;  ///< Per plane. It applies to a spec without bw=.
  double link_efficiency = 1;       ///< The share of a spec's own bw= that is payload.
  std::optional<topology::Routing> routing;
  Costs host;
  int ranks_per_node = 1;
  std::optional<double> error;  ///< The median relative error in cross-validation.
  bool oversubscribed = false;  ///< It was fitted to ranks that shared CPU cores.
  /// It was fitted to long messages that were not cut into segments. Such costs would give too
  /// short a time if sums overlapped transfers.
  bool whole_messages = false;

  Costs costs_on(const topology::Fabric& fabric) const;
  /// Reasons to distrust the fit, as sentences.
  std::vector<std::string> warnings() const;
};

Machine parse_machine(const TextFile& file);
Machine read_machine(const std::string& path);
/// The TOML that parse_machine reads.
std::string machine_text(const Machine& machine);

}  // namespace gradex::predict
