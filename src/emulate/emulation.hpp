#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fabric/fabric.hpp"
#include "results/run_record.hpp"

namespace gradex {

/// TCP's payload in a full Ethernet frame: 1,448 of 1,514 bytes.
inline constexpr double payload_share = 1448.0 / 1514.0;

/// What `emulate` tells the ranks that it starts, through their environment.
struct Emulation {
  static constexpr const char* variable = "GRADEX_EMULATION";

  std::string command_line;
  std::string fabric;
  double link_rate = 0;  ///< Bytes a second of the fastest healthy cable, frame headers included.
  bool rate_chosen = false;
  std::vector<double> cable_rates;
  std::vector<std::string> slow_parts;
  double carried = 0;  ///< The share of their rate that links reached in the trial.
  bool on_terminal = false;

  bool carried_in_full() const;

  /// The fabric at the emulated rates.
  Fabric load() const;

  std::string encode() const;
  static std::optional<Emulation> from_environment();

  /// For the `run` record, and for people.
  EmulatedLinks record() const;
  std::string text() const;
};

}  // namespace gradex
