#include "imports/rows.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "results/result.hpp"

namespace gradex {
namespace {

std::string spelled_as(const std::string& name, const std::map<std::string, std::string>& usual) {
  return usual.contains(name) ? usual.at(name) : name;
}

}  // namespace

std::string usual_collective(std::string_view name) {
  std::string letters = lower(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return spelled_as(letters, {{"reducescatter", "reduce-scatter"},
                              {"bcast", "broadcast"},
                              {"alltoallpersonalizedexchange", "alltoall"},
                              {"latency", "pingpong"},
                              {"uniband", "multi-bandwidth"},
                              {"multibandwidth", "multi-bandwidth"},
                              {"biband", "multi-bibandwidth"}});
}

std::string usual_type(std::string_view name) {
  std::string bare = lower(name.substr(lower(name).starts_with("mpi_") ? 4 : 0));
  if (bare.ends_with('.')) bare.pop_back();
  return spelled_as(bare, {{"float", "f32"},
                           {"double", "f64"},
                           {"half", "f16"},
                           {"bfloat16", "bf16"},
                           {"int", "i32"},
                           {"int32", "i32"},
                           {"char", "byte"}});
}

void ImportedRows::warn(int line, std::string_view message) {
  found.warnings.push_back(fmt::format("{}: {}", place(line), message));
}

bool ImportedRows::is_cut(const LogLine& line, std::size_t decimals) {
  const std::string& last = line.words.back();
  const auto point = last.find('.');
  if (!line.may_be_cut || (point != npos && last.size() - point > decimals) || !figure_in(last))
    return false;
  warn(line.number, "the last row may be cut short, and is left out; end its line if it is whole");
  return true;
}

void ImportedRows::add(const ImportedRow& row) {
  const auto ranks = row.ranks ? row.ranks : options.ranks;
  if (!ranks)
    fail("{}: the log does not say how many ranks ran this {}; give --ranks N", place(row.line),
         row.collective);
  const double bytes = row.bytes * (row.bytes_are_a_share ? *ranks : 1);
  if (bytes > 0x1p50 || bytes != std::floor(bytes))
    fail("{}: {:g} is no size in bytes", place(row.line), row.bytes);
  // Tools time the empty call too, which does nothing.
  if (!(row.time_us > 0) || !std::isfinite(row.time_us))
    return bytes == 0 ? void() : warn(row.line, "the row has no time, and is left out");
  const bool of_two = row.collective == "pingpong" || row.collective.ends_with("bandwidth");
  const auto nodes = row.nodes || (of_two && *ranks == 2) ? row.nodes : options.nodes;
  Record record{{"record", "result"},
                {"kind", "imported"},
                {"collective", row.collective},
                {"algorithm", row.algorithm},
                {"ranks", *ranks},
                {"bytes", std::llround(bytes)},
                {"dtype", row.dtype},
                {"status", row.wrong ? "failed" : "ok"}};
  if (nodes) record["nodes"] = std::min(*nodes, *ranks);
  if (row.wrong) {
    record["reason"] = "the tool found wrong results";
  } else {
    const double algbw = bytes / row.time_us / 1e3;
    record.update({{"time_us", rounded(row.time_us)},
                   {"algbw_gbs", rounded(algbw)},
                   {"busbw_gbs", rounded(algbw * bus_factor(row.collective, *ranks))},
                   {"statistic", row.statistic}});
    record.update(row.details);
  }
  record.update({{"tool", row.tool}, {"source", file_.name()}, {"line", row.line}});
  found.results.push_back(std::move(record));
}

}  // namespace gradex
