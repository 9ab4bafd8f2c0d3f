// nccl-tests -J writes one JSON object with the keys "args", "config", "results" and
// "out_of_bounds". Each result is converted and discarded as soon as it is parsed, which bounds the
// memory, and keeps the rows of a file that ends early because the run died.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "analyze/import/nccl_run.hpp"
#include "analyze/import/readers.hpp"
#include "analyze/import/test_names.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex::analyze {
namespace {

using NcclJson = nlohmann::json;

constexpr int deepest_nccl_json = 32;

NcclTiming json_timing(const NcclJson& row, const std::string& half) {
  const NcclJson& timing = row.at(half);
  // Numbers have six decimals. An unchecked count is null, and a NaN is a string.
  const auto number = [&](const char* key) {
    const NcclJson& value = timing.at(key);
    return PrintedNumber{value.is_number() ? value.get<double>() : 0, 5e-7};
  };
  const auto iterations = row.find(half + "_per_iter");
  return {number(timing.contains("cpu_time") ? "cpu_time" : "time"), number("alg_bw"),
          number("bus_bw"), timing.contains("nwrong") ? number("nwrong") : PrintedNumber{},
          iterations == row.end() ? 0 : iterations->value("p99_us", 0.0)};
}

class NcclJsonReader {
 public:
  NcclJsonReader(std::string_view text, int line, LogBuilder& log)
      : run{.line = line}, text_{text}, log_{log}, line_{line} {}

  /// Returns whether the parser should keep the value.
  bool on_event(int depth, NcclJson::parse_event_t event, const NcclJson& value) {
    using Event = NcclJson::parse_event_t;
    if (depth > deepest_nccl_json)
      fail("{}: the JSON nests past the limit of {} levels", log_.file().name(), deepest_nccl_json);
    if (depth == 1 && event == Event::key) section_ = value;
    if (depth == 2 && event == Event::value && section_ == "args" &&
        !std::exchange(has_program_, true))
      run.stated_collective = nccl_program_in(value.get<std::string>());
    if (event != Event::object_end) return true;
    is_closed = depth == 0;
    if (depth == 1 && section_ == "config") read_config(value);
    if (depth == 1 && section_ == "out_of_bounds") run.footer_failed = value.at("count") != 0;
    if (depth != 2 || section_ != "results") return true;
    read_result(value);
    return false;
  }

  int line() const { return line_; }

  NcclRun run;
  bool is_closed = false;  ///< The document has ended.

 private:
  /// Only the first device of each process is listed.
  void read_config(const NcclJson& config) {
    run.gpus_per_process = std::clamp(config.value("nthreads", 1), 1, 32) *
                           std::clamp(config.value("ngpus", 1), 1, 128);
    for (const NcclJson& device : config.value("devices", NcclJson::array())) {
      const int first = std::clamp(device.at("rank").get<int>(), 0, 1 << 24);
      for (int i = 0; i < run.gpus_per_process; ++i)
        run.devices[first + i] = {device.value("group", 0), device.at("hostname")};
    }
  }

  void read_result(const NcclJson& row) {
    // The parser gives no position, so the row's line is that of the next key "size".
    if (const auto at = text_.find("\"size\""); at != npos) {
      line_ += static_cast<int>(std::count(text_.begin(), text_.begin() + at, '\n'));
      text_.remove_prefix(at + 1);
    }
    const auto has = [&](const char* key) { return row.contains(key) && row.at(key).is_object(); };
    if (!has("in_place") && !has("out_of_place")) return log_.warn_of_cut_row(line_);
    const char* in_place = has("in_place") ? "in_place" : "out_of_place";
    run.has_cpu_times = row.at(in_place).contains("cpu_time");
    run.rows.push_back(
        {.line = line_,
         .bytes = static_cast<double>(row.at("size").get<std::uint64_t>()),
         .dtype = usual_type(row.at("type").get<std::string>()),
         .operation = lower(row.value("redop", "")),
         .out_of_place = has("out_of_place") ? json_timing(row, "out_of_place") : NcclTiming{},
         .in_place = json_timing(row, in_place)});
  }

  std::string_view text_;
  LogBuilder& log_;
  int line_;
  std::string section_;
  bool has_program_ = false;
};

}  // namespace

bool has_nccl_json(std::string_view text) {
  return text.find("\"alg_bw\"") != npos || text.find("\"nccl_version\"") != npos;
}

std::size_t find_nccl_json(std::string_view text, std::size_t from) {
  for (auto at = text.find('{', from); at != npos; at = text.find('{', at + 1)) {
    const std::string_view rest = trim(text.substr(at + 1));
    for (const char* key : {R"("version")", R"("args")", R"("config")", R"("results")"}) {
      if (rest.starts_with(key)) return at;
    }
  }
  return npos;
}

std::size_t read_nccl_json(std::string_view text, int first_line, LogBuilder& log) {
  text = text.substr(0, find_nccl_json(text, 1));
  std::size_t length = text.size();
  NcclJsonReader reader{text, first_line, log};
  try {
    const NcclJson rest =
        NcclJson::parse(text, [&](int depth, NcclJson::parse_event_t event, const NcclJson& value) {
          return reader.on_event(depth, event, value);
        });
  } catch (const NcclJson::parse_error& error) {
    // The parser also objects to whatever follows a whole document.
    length = reader.is_closed ? text.rfind('}', error.byte - 1) + 1 : std::min(error.byte, length);
    if (!reader.is_closed)
      log.fault(reader.line(),
                "the JSON is cut short or damaged at its byte {}, and the rest of it is left out",
                error.byte);
  } catch (const NcclJson::exception& error) {
    fail("{}: the JSON is not as nccl-tests writes it: {}", log.file().place(reader.line()),
         error.what());
  }
  add_nccl_run(reader.run, log);
  return length;
}

}  // namespace gradex::analyze
