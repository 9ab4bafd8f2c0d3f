#include "workload/program.hpp"

#include <unordered_map>

#include "core/errors.hpp"
#include "core/ranges.hpp"
#include "workload/buckets.hpp"
#include "workload/stages.hpp"

namespace gradex::workload {
namespace {

constexpr std::size_t max_step_messages = 2'000'000;
constexpr std::size_t bucket_alignment_bytes = 128;

class ProgramWriter {
  using enum Instruction::Kind;

 public:
  ProgramWriter(const Workload& workload, int stage, std::size_t bucket_bytes)
      : workload_{workload},
        layout_{workload.layout},
        later_stages_{layout_[Axis::pipeline] - 1 - stage},
        layers_{stage_layers(workload.model, layout_, stage)},
        buckets_{form_buckets(layers_, comm::size_of(workload.type),
                              ddp_bucket_caps(bucket_bytes, workload.bucket_cap_given),
                              layout_[Axis::expert] > 1)},
        seconds_per_work_{workload.compute.count() * layout_[Axis::pipeline] * workload.batch /
                          ((1 + backward_cost) * workload.microbatches * pipeline_work(workload))} {
    if (stage > 0) input_ = stage_layers(workload.model, layout_, stage - 1).back().output;
    std::array<std::size_t, 2> filled{};
    for (std::size_t i = 0; i < buckets_.size(); ++i) {
      for (const Tensor* tensor : buckets_[i].tensors) bucket_of_[tensor] = static_cast<int>(i);
      std::size_t& end = filled[buckets_[i].of_experts ? 1 : 0];
      offsets_.push_back(end);
      end += round_up(workload.scaled(buckets_[i].elements),
                      bucket_alignment_bytes / comm::size_of(workload.type));
    }
    program_.buckets = buckets_.size();
  }

  Program write() {
    const int count = workload_.microbatches;
    std::vector<int> inputs;
    std::vector<int> errors;
    for (int i = 0; i < count; ++i) {
      inputs.push_back(input_ > 0 ? start_transfer(Stream::from_previous, input_, i) : -1);
      errors.push_back(
          later_stages_ > 0 ? start_transfer(Stream::from_next, layers_.back().output, i) : -1);
    }
    for (int ahead = 0, behind = 0; behind < count; ++behind) {
      for (; ahead < count && ahead <= behind + later_stages_; ++ahead) {
        await(inputs[ahead]);
        forward_pass(ahead);
      }
      await(errors[behind]);
      backward_pass(behind);
    }
    // Streams finish in order, so their last messages end the step.
    for (const int last : last_started_) await(last - 1);
    return std::move(program_);
  }

 private:
  int begin(StepMessage message) {
    if (program_.messages.size() == max_step_messages) {
      fail(
          "a rank's step is past the limit of {} messages; use fewer microbatches or larger "
          "buckets",
          max_step_messages);
    }
    const auto index = static_cast<int>(program_.messages.size());
    program_.messages.push_back(message);
    program_.instructions.push_back({start, index});
    last_started_[static_cast<std::size_t>(message.stream)] = index + 1;
    return index;
  }

  void await(int message) {
    if (message >= 0) program_.instructions.push_back({wait, message});
  }

  void compute(Instruction::Kind kind, double work) {
    auto& instructions = program_.instructions;
    if (work == 0) return;
    if (instructions.empty() || instructions.back().kind != kind) instructions.push_back({kind});
    instructions.back().time +=
        Seconds{work * seconds_per_work_ * (kind == backward ? backward_cost : 1)};
  }

  std::size_t for_batch(std::size_t per_sample) const {
    const double elements = static_cast<double>(per_sample) * workload_.batch;
    if (elements > Model::max_parameters)
      fail("a batch's activations are past the limit of 2^46; lower --batch");
    return workload_.scaled(static_cast<std::size_t>(elements));
  }

  int start_transfer(Stream stream, std::size_t per_sample, int microbatch) {
    return begin({stream, comm::Collective::broadcast, for_batch(per_sample), 0, microbatch});
  }

  /// Starts a bucket's collective and returns its message, or -1 if no other rank holds the bucket.
  int exchange_bucket(int index, comm::Collective collective) {
    if (index < 0 || index >= std::ssize(buckets_)) return -1;
    const Bucket& bucket = buckets_[index];
    if ((bucket.of_experts ? layout_[Axis::data] : layout_.replicas()) == 1) return -1;
    return begin({bucket.of_experts ? Stream::expert_gradients : Stream::gradients, collective,
                  workload_.scaled(bucket.elements), offsets_[index], index});
  }

  /// Waits for a sharded tensor's bucket, and fetches the one that the pass needs after it.
  void need_weights(const Tensor& tensor, int direction) {
    if (!layout_.sharded || tensor.elements == 0) return;
    const int bucket = bucket_of_.at(&tensor);
    if (bucket == gathered_ && direction == direction_) return;
    if (bucket != gathered_)
      await(prefetch_ >= 0 ? prefetch_ : exchange_bucket(bucket, comm::Collective::allgather));
    prefetch_ = exchange_bucket(bucket + direction, comm::Collective::allgather);
    gathered_ = bucket;
    direction_ = direction;
  }

  void exchange_activations(const Layer& layer, int microbatch) {
    for (int i = 0; i < layer.operator_sums; ++i) {
      await(begin({Stream::operators, comm::Collective::allreduce, for_batch(layer.output), 0,
                   microbatch}));
    }
    for (int i = 0; i < layer.alltoalls; ++i) {
      const auto count = round_up<std::size_t>(for_batch(layer.routed), layout_[Axis::expert]);
      await(begin({Stream::experts, comm::Collective::alltoall, count, 0, microbatch}));
    }
  }

  void forward_pass(int microbatch) {
    for (const Layer& layer : layers_) {
      for (const Tensor& tensor : layer.tensors) {
        need_weights(tensor, -1);
        compute(forward, tensor.work);
      }
      compute(forward, layer.other_work);
      exchange_activations(layer, microbatch);
    }
    if (later_stages_ > 0) start_transfer(Stream::to_next, layers_.back().output, microbatch);
  }

  void backward_pass(int microbatch) {
    const bool sums = layout_.sharded || microbatch + 1 == workload_.microbatches;
    for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
      exchange_activations(*layer, microbatch);
      compute(backward, layer->other_work);
      for (auto tensor = layer->tensors.rbegin(); tensor != layer->tensors.rend(); ++tensor) {
        need_weights(*tensor, 1);
        compute(backward, tensor->work);
        const auto bucket = bucket_of_.find(&*tensor);
        if (sums && bucket != bucket_of_.end() &&
            buckets_[bucket->second].tensors.back() == &*tensor) {
          exchange_bucket(bucket->second, layout_.sharded ? comm::Collective::reduce_scatter
                                                          : comm::Collective::allreduce);
        }
      }
    }
    if (input_ > 0) start_transfer(Stream::to_previous, input_, microbatch);
  }

  const Workload& workload_;
  const Layout& layout_;
  int later_stages_;
  std::vector<Layer> layers_;
  std::vector<Bucket> buckets_;
  double seconds_per_work_;  ///< For a whole microbatch.
  std::size_t input_ = 0;
  std::unordered_map<const Tensor*, int> bucket_of_;
  std::vector<std::size_t> offsets_;
  int gathered_ = -1;
  int direction_ = 0;
  int prefetch_ = -1;
  std::array<int, stream_count> last_started_{};  ///< Each stream's last message, plus one.
  Program program_;
};

}  // namespace

Seconds Program::compute() const {
  Seconds total{};
  for (const Instruction& instruction : instructions) total += instruction.time;
  return total;
}

Program step_program(const Workload& workload, int stage, std::size_t bucket_bytes) {
  return ProgramWriter{workload, stage, bucket_bytes}.write();
}

}  // namespace gradex::workload
