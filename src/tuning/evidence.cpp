#include "tuning/evidence.hpp"

#include "collectives/catalogue.hpp"
#include "core/text.hpp"

namespace gradex {
namespace {

/// Why `auto` could not repeat the time; empty if it could.
std::string unfit_because(const Result& result, const Record& run) {
  if (!result.verified) return "rows that were not checked";
  if (!result.time_us.is_confident())
    return "rows with fewer than 6 exchanges, which have no interval";
  if (run.value("segment", Record("auto")) != "auto") return "runs with --segment";
  if (run.value("flags", Record::object()).contains("--grid")) return "runs with --grid";
  return "";
}

}  // namespace

Evidence::Evidence(std::span<const ResultFile> files) {
  for (const ResultFile& file : files) {
    file.for_each([&](const Record& record, const Record& run) {
      if (record.at("record") != "result") return;
      if (record.at("kind") == "imported" || record.at("kind") == "predicted")
        fail("gradex did not time this; tune from 'gradex run'");
      add(record, run);
    });
  }
}

void Evidence::add(const Record& record, const Record& run) {
  const Result result = result_from(record);
  if (result.status == Status::failed)
    fail("{} gave a wrong result; tune only from runs without one", result.algorithm);
  if (result.status != Status::ok || result.dedicated_servers > 0) return;
  if (const std::string unfit = unfit_because(result, run); !unfit.empty()) {
    warnings.insert("left out " + unfit);
    return;
  }
  if (!kind.empty() && kind != result.kind)
    fail("this time is {} and earlier ones are {}; tune from one kind", result.kind, kind);
  kind = result.kind;
  if (!(result.time_us.median > 0)) fail("the time is not above 0");
  const JobShape shape{result.collective, result.ranks, run.at("nodes"), record.at("groups")};
  const std::string method =
      fmt::format("{} in {} buffers", result.dtype, record.value("buffers", "private"));
  if (const std::string& first = methods_.try_emplace(shape, method).first->second;
      first != method) {
    warnings.insert(fmt::format("left out {} on {}, where the first run has {}", method,
                                counted(shape.ranks, "rank"), first));
    return;
  }
  if (kind == "measured" && run.value("oversubscribed", false))
    warnings.insert("ranks took turns on CPUs, so the choices suit only such runs");
  by_shape[shape][result.bytes][std::string{find_algorithm(result.algorithm).name}] = result;
}

}  // namespace gradex
