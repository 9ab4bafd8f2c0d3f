#include "measure/harness/tracing.hpp"

#include <filesystem>

#include "core/ranges.hpp"

namespace gradex::measure {

Tracing::Tracing(Job& job, const std::optional<std::string>& path,
                 const std::function<void()>& open_output)
    : world_{job.world()} {
  const bool writes = path && job.writes_output();
  // A resumed run rewrites the whole timeline.
  const records::OutputOptions& output = job.options().output;
  std::error_code missing;
  const bool overwrite =
      output.overwrite || (output.resume && std::filesystem::exists(*output.path, missing));
  world_.collective_try([&] {
    if (writes) records::OutputFile::require_free(*path, overwrite);
  });
  open_output();
  world_.collective_try([&] {
    if (writes) timeline_.emplace(*path, overwrite);
  });
}

void Tracing::add(const std::string& title, std::span<const records::Span> spans) {
  constexpr int max_traced_ranks = 64;
  const bool traced = world_.rank() % ceil_div(world_.size(), max_traced_ranks) == 0;
  const std::vector<std::string> ranks = world_.gather(traced ? records::encode_spans(spans) : "");
  world_.collective_try([&] {
    if (timeline_) timeline_->add(title, ranks);
  });
}

}  // namespace gradex::measure
