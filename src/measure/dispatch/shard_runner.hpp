#pragma once

#include <deque>

#include "comm/runtime/request_pool.hpp"
#include "measure/dispatch/slice_collectives.hpp"
#include "measure/dispatch/values.hpp"
#include "measure/harness/device.hpp"

namespace gradex::measure {

/// Each edge has its own tag from first_edge_tag on, so data may be sent in any order.
enum DispatchTag { command_tag, report_tag, first_edge_tag };

/// The times of one invocation on one rank, by that rank's clock.
struct NodeTimes {
  GraphInvocation invocation;
  Clock::time_point queued;
  Clock::time_point began;
  Clock::time_point computed;
  Clock::time_point ended;  ///< After the collective.
};

/// One rank's part of one pass: it runs its shards in the order given, and sends their outputs
/// straight to the ranks that need them.
class ShardRunner {
 public:
  struct Resources {
    const Graph& graph;
    const SliceCollectives& collectives;
    const Payloads& payloads;
    Device& device;
    int rank;
    int ahead;  ///< The number of queued invocations that may have receives posted.
  };

  ShardRunner(const Resources& resources, comm::RequestPool& requests)
      : resources_{resources}, graph_{resources.graph}, requests_{requests} {}

  /// Takes any assignment, whether this rank runs a shard, holds an input, both or neither.
  void accept(const Assignment& assignment);
  /// Calls `finished` for each invocation that ends. Returns done while the queue is empty.
  comm::Poll poll(const std::function<void(GraphInvocation)>& finished);
  int awaited_rank() const;

  const std::vector<NodeTimes>& log() const { return log_; }
  double digest() const { return digest_; }
  const std::optional<std::string>& wrong() const { return wrong_; }

 private:
  enum class Stage { waiting, computing, exchanging };
  /// A piece of an input that this rank sends or receives.
  struct Delivery {
    int producer;
    int peer;
    int tag;
    std::size_t bytes;
    bool arrived = false;
  };
  struct Shard {
    NodeTimes times;
    int index;
    std::vector<Delivery> inputs;
    std::vector<OutputValue> values;
    Clock::time_point ready;
    int missing = 0;
  };

  void send(const Delivery& delivery);
  void receive(Shard& shard, std::size_t input);
  void begin(Shard& shard, const SliceCollective* inner);
  void end(Shard& shard, const SliceCollective* inner);
  void note_wrong(const Shard& shard, const std::string& what);

  Resources resources_;
  const Graph& graph_;
  comm::RequestPool& requests_;
  std::deque<Shard> queue_;
  std::size_t listening_ = 0;  ///< The number of queued shards whose receives are posted.
  Stage stage_ = Stage::waiting;
  std::map<int, OutputValue> outputs_;             ///< Indexed by invocation.
  std::map<int, std::vector<Delivery>> deferred_;  ///< Sends that await their invocation.
  std::vector<std::shared_ptr<std::vector<std::byte>>> spare_buffers_;
  std::vector<NodeTimes> log_;
  double digest_ = 0;
  std::optional<std::string> wrong_;
};

}  // namespace gradex::measure
