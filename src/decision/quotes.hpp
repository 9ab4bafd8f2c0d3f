#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text_file.hpp"
#include "fabric/parts.hpp"

namespace gradex {

/// Something that could be bought: a fabric to predict, or a machine that was measured.
struct Quote {
  std::string place;  ///< For messages.
  std::string name;
  std::string fabric;
  std::string results;  ///< A path, as is `machine`.
  std::string machine;
  std::optional<double> price;  ///< Of the whole network.
  std::optional<Prices> parts;
  std::optional<double> watts;
};

/// What is the same whichever network is bought.
struct Economics {
  std::string currency;
  std::optional<double> accelerator_price;  ///< For each rank, with its share of the host.
  double accelerator_watts = 0;
  double energy_price = 0;  ///< Of a kWh.
  double years = 0;
};

struct Quotes {
  Economics economics;
  std::vector<Quote> quotes;
};

/// Paths in it are relative to the file.
Quotes parse_quotes(const TextFile& file);

}  // namespace gradex
