#include "records/timeline.hpp"

#include <cmath>
#include <exception>
#include <map>

#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "records/record.hpp"

namespace gradex::records {
namespace {

/// Times are whole microseconds, because viewers drop spans that overlap through rounding errors.
long long whole_microseconds(Seconds time) { return std::llround(1e6 * time.count()); }

}  // namespace

std::string encode_spans(std::span<const Span> spans) {
  Json list = Json::array();
  for (const Span& span : spans) {
    const long long start = whole_microseconds(span.start);
    Json& event =
        list.emplace_back(Json{{"name", span.name},
                               {"cat", span.track},
                               {"ph", "X"},
                               {"ts", start},
                               {"dur", whole_microseconds(span.start + span.length) - start}});
    if (span.elements > 0) event["args"] = {{"elements", span.elements}};
  }
  return json_text(list);
}

Timeline::Timeline(const std::string& path, bool overwrite) : file_{path, overwrite} {}

Timeline::~Timeline() {
  // A run that failed before it drew anything leaves the old file.
  if (groups_ == 0 && std::uncaught_exceptions() > 0) return;
  try {
    file_.write(groups_ > 0 ? "\n]\n" : "[\n]\n");
  } catch (const Error&) {
    return;  // The closing bracket is optional in this format.
  }
}

void Timeline::add(const std::string& title, std::span<const std::string> ranks) {
  // Perfetto treats a thread whose tid equals the pid as the main thread, so all ids are distinct.
  const int group = ++tracks_;
  std::string text = groups_ > 0 ? "," : "[";
  const auto write = [&](Json event, int track) {
    event.update({{"pid", group}, {"tid", track}});
    text += fmt::format("\n{},", json_text(event));
  };
  write({{"name", "process_name"}, {"ph", "M"}, {"args", {{"name", title}}}}, group);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    if (ranks[rank].empty()) continue;
    std::map<std::string, int> tracks;
    for (const Json& event : Json::parse(ranks[rank])) {
      const auto [track, is_new] =
          tracks.try_emplace(event.at("cat").get<std::string>(), tracks_ + 1);
      if (is_new) {
        const std::string name = fmt::format("rank {} {}", rank, track->first);
        write({{"name", "thread_name"}, {"ph", "M"}, {"args", {{"name", name}}}}, ++tracks_);
      }
      write(event, track->second);
    }
  }
  text.pop_back();
  file_.append(text);
  file_.publish();
  ++groups_;
}

}  // namespace gradex::records
