#pragma once

#include "harness/job.hpp"
#include "results/timeline.hpp"

namespace gradex {

/// A job's --timeline, if it has one. Every call is collective.
class Tracing {
 public:
  /// Calls `open_output` once the timeline's file is known to be free, so a refusal touches
  /// neither.
  Tracing(Job& job, const std::optional<std::string>& path,
          const std::function<void()>& open_output);

  /// Each rank gives its own spans. Of many ranks, only some are drawn.
  void add(const std::string& title, std::span<const Span> spans);

 private:
  const World& world_;
  std::optional<Timeline> timeline_;
};

}  // namespace gradex
