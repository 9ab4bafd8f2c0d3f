#include "fabric/parts.hpp"

#include <toml++/toml.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/text_file.hpp"

namespace gradex {
namespace {

constexpr std::size_t max_price_file_bytes = 64 * KiB;
constexpr double max_price = 1e12;
/// toml++ recurses once for each part of a dotted key, without a limit of its own.
constexpr int max_dots_in_a_line = 256;

FabricPart part_of(Medium medium) {
  if (medium == Medium::trace) return FabricPart::trace;
  return medium == Medium::copper ? FabricPart::copper : FabricPart::optical;
}

toml::table parse_toml(const TextFile& file) {
  int number = 0;
  for (const auto& line : split(file.text(), '\n')) {
    ++number;
    if (std::count(line.begin(), line.end(), '.') > max_dots_in_a_line) {
      fail("{}: the line is past the limit of {} dots; shorten it", file.place(number),
           max_dots_in_a_line);
    }
  }
  try {
    return toml::parse(file.text());
  } catch (const toml::parse_error& error) {
    fail(
        "{}: {}; write lines like switch = 14280.50 or currency = \"EUR\", with no thousands "
        "separator or currency sign in a price",
        file.place(static_cast<int>(error.source().begin.line)), error.description());
  }
}

void set_entry(Prices& prices, std::string_view key, const toml::node& value) {
  std::vector<std::string> keys(fabric_part_names.names.begin(), fabric_part_names.names.end());
  keys.emplace_back("currency");
  const std::size_t index = find_name(excerpt(key), keys, "key");
  if (index + 1 == keys.size()) {
    prices.currency = trim(value.value_or(std::string{}));
    const auto is_control = [](unsigned char c) { return c < ' '; };
    if (prices.currency.empty() || prices.currency.size() > 16 ||
        std::any_of(prices.currency.begin(), prices.currency.end(), is_control)) {
      fail("currency is not a short name; write it like currency = \"EUR\"");
    }
    return;
  }
  const double price = value.is_number() ? value.value_or(-1.0) : -1;
  if (!(price >= 0 && price <= max_price)) {
    fail("{} is not a price from 0 to {:.0e}; write a plain number without quotes, like {} = 250",
         key, max_price, keys[index]);
  }
  if (std::exchange(prices.each.values[index], price)) fail("{} is priced twice; keep one", key);
}

void set_entries(Prices& prices, const toml::table& table, const TextFile& file) {
  for (const auto& entry : table) {
    const std::string_view key = entry.first.str();
    if (entry.second.is_table() && lower(key) == "prices") {
      set_entries(prices, *entry.second.as_table(), file);
    } else {
      blame(file.place(static_cast<int>(entry.first.source().begin.line)),
            [&] { set_entry(prices, key, entry.second); });
    }
  }
}

}  // namespace

PartCounts parts_of(const Fabric& fabric) {
  PartCounts counts;
  counts[FabricPart::network_switch] = fabric.wiring().switches() - fabric.wiring().switches_saved;
  counts[FabricPart::adapter] = fabric.endpoints();
  for (const Cable& cable : fabric.cables()) ++counts[part_of(cable.medium)];
  for (auto& count : counts.values) count *= fabric.planes();
  return counts;
}

Prices example_prices() {
  Prices prices{.source = "example prices"};
  prices.each[FabricPart::network_switch] = 14'280;
  prices.each[FabricPart::copper] = 272;
  prices.each[FabricPart::optical] = 603;
  prices.each[FabricPart::trace] = 0;
  prices.each[FabricPart::adapter] = 0;
  return prices;
}

Prices parse_prices(const TextFile& file) {
  Prices prices{.source = file.name()};
  set_entries(prices, parse_toml(file), file);
  for (const auto part : {FabricPart::trace, FabricPart::adapter}) {
    prices.each[part] = prices.each[part].value_or(0);
  }
  return prices;
}

Prices read_prices(const std::string& path) {
  return parse_prices(TextFile::read(path, max_price_file_bytes));
}

double cost_of(const PartCounts& counts, const Prices& prices) {
  double cost = 0;
  for (std::size_t i = 0; i < counts.values.size(); ++i) {
    if (counts.values[i] > 0 && !prices.each.values[i]) {
      fail("{0}: '{1}' has no price, and the fabric needs {2}; add a line {1} = PRICE",
           prices.source, fabric_part_names.names[i], counts.values[i]);
    }
    cost += static_cast<double>(counts.values[i]) * prices.each.values[i].value_or(0);
  }
  return cost;
}

}  // namespace gradex
