#pragma once

#include "measure/harness/job.hpp"
#include "records/timeline.hpp"

namespace gradex::measure {

/// Writes the --timeline file, if one is requested. Every call is collective.
class Tracing {
 public:
  /// Calls `open_output` after checking the timeline's path, so a refusal touches neither file.
  Tracing(Job& job, const std::optional<std::string>& path,
          const std::function<void()>& open_output);

  /// Each rank passes its own spans. In a large job, only a sample of the ranks is written.
  void add(const std::string& title, std::span<const records::Span> spans);

 private:
  const comm::World& world_;
  std::optional<records::Timeline> timeline_;
};

}  // namespace gradex::measure
