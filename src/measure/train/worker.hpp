#pragma once

#include "measure/train/protocol.hpp"

namespace gradex::measure {

/// Computes a gradient, pushes it to every server, and takes the replies as its parameters. It
/// repeats this until a server or a signal stops it.
class ParameterWorker {
 public:
  ParameterWorker(const ServerSetup& setup, int worker, Device& device, GradientAudit& audit);

  void start() { compute(); }
  comm::Poll poll();
  bool is_computing() const { return stage_ == Stage::computing; }
  int awaited_rank() const;

  const Histogram& staleness() const { return staleness_; }
  const Histogram& missed() const { return missed_; }

 private:
  enum class Stage { computing, pushing, leaving };
  struct Link {
    std::vector<comm::PointToPoint> p2p_by_tag;  ///< Indexed by tag.
    PushHeader push{};
    ReplyHeader reply{};
  };

  void compute();
  void push();
  void take_replies();

  const ServerSetup& setup_;
  int worker_;
  Device& device_;
  GradientAudit& audit_;
  workload::Pace pace_;
  std::vector<float> parameters_;
  std::vector<float> gradient_;
  std::vector<std::byte> converted_;  ///< The gradient in the wire type; empty for f32.
  std::vector<Link> links_;
  Stage stage_ = Stage::computing;
  std::uint64_t step_ = 0;
  Histogram staleness_;
  Histogram missed_;
};

}  // namespace gradex::measure
