#include "predict/compare/quotes.hpp"

#include <algorithm>
#include <filesystem>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/toml_file.hpp"
#include "core/units.hpp"

namespace gradex::predict {
namespace {

constexpr std::size_t max_quotes = 100;
constexpr std::string_view quote_example =
    "[[quote]] and then lines like fabric = \"torus:32x32\" and price = 2500000";

double amount_in(const TomlValue& entry) {
  if (!entry.number || !(*entry.number >= 0 && *entry.number <= 1e15))
    fail(
        "{0} must be a plain number from 0 up, like {0} = 2500.50, without quotes, separators or a "
        "currency sign",
        entry.key);
  return *entry.number;
}

double watts_in(const TomlValue& entry) {
  const std::string text = entry.text.value_or("");
  const auto unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string unit{trim(std::string_view{text}.substr(unit_start))};
  const bool kilo = lower(unit) == "kw";
  if (unit_start == 0 || !(kilo || lower(unit) == "w" || unit == "MW"))
    fail("{0} needs W, kW or MW, in quotes; write it like {0} = \"40kW\"", entry.key);
  return parse_number(text.substr(0, unit_start)) * (kilo ? 1e3 : 1) * (unit == "MW" ? 1e6 : 1);
}

void agree_on_currency(Economics& economics, const TomlValue& entry) {
  std::string code = string_in(entry);
  if (code.size() != 3 ||
      !std::all_of(code.begin(), code.end(), [](unsigned char c) { return std::isalpha(c) != 0; }))
    fail(R"('{}' is not a currency code; write its three letters, like "USD" or "EUR")",
         excerpt(code));
  for (char& letter : code) letter = static_cast<char>(std::toupper(letter));
  if (!economics.currency.empty() && economics.currency != code)
    fail("this is in {} and an earlier price in {}; convert all to one currency", code,
         economics.currency);
  economics.currency = code;
}

/// Resolves a path relative to the file of quotes if it exists there, or else returns `text`.
std::string beside(const TextFile& file, const std::string& text) {
  const auto folder = std::filesystem::path{file.name()}.parent_path();
  std::error_code missing;
  return std::filesystem::exists(folder / text.substr(0, text.find(',')), missing)
             ? (folder / text).string()
             : text;
}

Quote read_quote(const TextFile& file, const TomlValue& table, Economics& economics) {
  Quote quote{file.place(table.line)};
  for_each_key(file, table, {"name", "fabric", "results", "machine", "price", "power", "currency"},
               [&](const std::string& key, const TomlValue& entry) {
                 if (key == "name") quote.name = string_in(entry);
                 if (key == "fabric") quote.fabric = beside(file, string_in(entry));
                 if (key == "results") quote.results = beside(file, string_in(entry));
                 if (key == "machine") quote.machine = beside(file, string_in(entry));
                 if (key == "price") quote.price = amount_in(entry);
                 if (key == "power") quote.watts = watts_in(entry);
                 if (key == "currency") agree_on_currency(economics, entry);
               });
  for (const auto& parts : tables_in(file, table, {"prices"}))
    quote.parts = topology::prices_in(*parts.second, file);
  if (quote.fabric.empty() == quote.results.empty())
    fail(R"({}: the quote needs either fabric = "SPEC" or results = "FILE")", quote.place);
  if (quote.parts && (quote.price || quote.fabric.empty()))
    fail("{}: give price for the whole network, or prices for a fabric's parts, not both",
         quote.place);
  return quote;
}

}  // namespace

Quotes parse_quotes(const TextFile& file) {
  const TomlValue root = parse_toml(
      file, fmt::format("write {}, with no separator or currency sign in a price", quote_example));
  Quotes read;
  Economics& economics = read.economics;
  for_each_key(
      file, root,
      {"format", "currency", "accelerator_price", "accelerator_power", "energy_price", "years"},
      [&](const std::string& key, const TomlValue& entry) {
        if (key == "format") require_format_one(entry);
        if (key == "currency") agree_on_currency(economics, entry);
        if (key == "accelerator_price") economics.accelerator_price = amount_in(entry);
        if (key == "accelerator_power") economics.accelerator_watts = watts_in(entry);
        if (key == "energy_price") economics.energy_price = amount_in(entry);
        if (key == "years") economics.years = amount_in(entry);
      });
  for (const auto& table : tables_in(file, root, {"quote", "quotes", "candidate"}))
    read.quotes.push_back(read_quote(file, *table.second, economics));
  if (read.quotes.empty() || read.quotes.size() > max_quotes)
    fail("{} must have from 1 to {} quotes; write {}", file.name(), max_quotes, quote_example);
  if ((economics.energy_price > 0) != (economics.years > 0))
    fail("{}: energy_price (of a kWh) and years go together; give both", file.name());
  return read;
}

}  // namespace gradex::predict
