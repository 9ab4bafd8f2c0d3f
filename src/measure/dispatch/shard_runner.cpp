#include "measure/dispatch/shard_runner.hpp"

#include <fmt/format.h>

namespace gradex::measure {

void ShardRunner::accept(const Assignment& assignment) {
  const GraphInvocation invocation = assignment.invocation;
  const Component& component = graph_.component_of(invocation.vertex);
  const std::vector<int>& inputs = graph_.vertices[invocation.vertex].inputs;
  const auto now = Clock::now();
  Shard shard{
      .times = {invocation, now}, .index = resources_.rank - assignment.first_rank, .ready = now};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const int producer = graph_.id_of({inputs[i], invocation.run});
    const int tag = first_edge_tag + graph_.edge_of(invocation, i);
    for (const InputPiece& piece : pieces_between(graph_.component_of(inputs[i]), component)) {
      const int from = assignment.input_ranks[i] + piece.from_shard;
      const int to = assignment.first_rank + piece.to_shard;
      if (to == resources_.rank) {
        shard.inputs.push_back({producer, from, tag, piece.bytes, from == to});
      } else if (from == resources_.rank) {
        send({producer, to, tag, piece.bytes});
      }
    }
  }
  shard.values.resize(shard.inputs.size());
  if (RankRange{0, component.shards}.contains(shard.index)) queue_.push_back(std::move(shard));
}

void ShardRunner::send(const Delivery& delivery) {
  const auto output = outputs_.find(delivery.producer);
  if (output == outputs_.end()) return deferred_[delivery.producer].push_back(delivery);
  requests_.send(delivery.peer, delivery.tag,
                 resources_.payloads.of(output->second, delivery.bytes));
}

void ShardRunner::receive(Shard& shard, std::size_t input) {
  const Delivery& delivery = shard.inputs[input];
  if (spare_buffers_.empty()) spare_buffers_.push_back(std::make_shared<std::vector<std::byte>>());
  auto buffer = std::move(spare_buffers_.back());
  spare_buffers_.pop_back();
  buffer->resize(std::max(buffer->size(), delivery.bytes));
  const std::span room{buffer->data(), delivery.bytes};
  ++shard.missing;
  requests_.receive(delivery.peer, delivery.tag, room, [this, &shard, input, buffer, room] {
    shard.ready = Clock::now();
    const std::optional<OutputValue> value = resources_.payloads.value_in(room);
    if (!value)
      note_wrong(shard, fmt::format("the input from rank {} is damaged", shard.inputs[input].peer));
    shard.values[input] = value.value_or(0);
    shard.inputs[input].arrived = true;
    --shard.missing;
    spare_buffers_.push_back(buffer);
  });
}

void ShardRunner::begin(Shard& shard, const SliceCollective* inner) {
  // An accelerator starts queued work as soon as its inputs are ready, however late the host polls.
  resources_.device.not_before(shard.ready);
  shard.times.began =
      resources_.device.begin(graph_.component_of(shard.times.invocation.vertex).compute);
  if (inner)
    inner->values.fill((inner->input ? inner->input : inner->data).get(), inner->count,
                       graph_.id_of(shard.times.invocation));
}

void ShardRunner::end(Shard& shard, const SliceCollective* inner) {
  const int invocation = graph_.id_of(shard.times.invocation);
  shard.times.ended = inner ? Clock::now() : shard.times.computed;
  resources_.device.not_before(shard.times.ended);
  for (std::size_t i = 0; i < shard.inputs.size(); ++i) {
    if (shard.inputs[i].peer == resources_.rank)
      shard.values[i] = outputs_.at(shard.inputs[i].producer);
  }
  digest_ += digest_term(invocation, shard.index,
                         outputs_[invocation] = value_of(invocation, shard.index, shard.values));
  if (const auto deferred = deferred_.extract(invocation)) {
    for (const Delivery& delivery : deferred.mapped()) send(delivery);
  }
  log_.push_back(shard.times);
  if (!inner) return;
  if (const auto mismatch = inner->values.mismatch(inner->data.get(), inner->count, invocation,
                                                   inner->planned.result_at_front))
    note_wrong(shard, "in its collective, " + *mismatch);
}

comm::Poll ShardRunner::poll(const std::function<void(GraphInvocation)>& finished) {
  for (; listening_ < std::min<std::size_t>(queue_.size(), resources_.ahead); ++listening_) {
    Shard& shard = queue_[listening_];
    for (std::size_t input = 0; input < shard.inputs.size(); ++input) {
      if (!shard.inputs[input].arrived) receive(shard, input);
    }
  }
  if (queue_.empty()) return comm::Poll::done;
  Shard& shard = queue_.front();
  const SliceCollective* inner =
      resources_.collectives.of(graph_.component_of(shard.times.invocation.vertex));
  if (stage_ == Stage::waiting) {
    if (shard.missing > 0) return comm::Poll::idle;
    begin(shard, inner);
    stage_ = Stage::computing;
  }
  if (stage_ == Stage::computing) {
    if (resources_.device.busy()) return comm::Poll::idle;
    shard.times.computed = resources_.device.free_at();
    if (inner) inner->planned.exchange->start({inner->data.get(), inner->input.get()});
    stage_ = Stage::exchanging;
  }
  if (const comm::Poll found = inner ? inner->planned.exchange->poll() : comm::Poll::done;
      found != comm::Poll::done)
    return found;
  end(shard, inner);
  finished(shard.times.invocation);
  queue_.pop_front();
  --listening_;
  stage_ = Stage::waiting;
  return comm::Poll::moved;
}

int ShardRunner::awaited_rank() const {
  if (queue_.empty()) return -1;
  const Shard& shard = queue_.front();
  for (const Delivery& input : shard.inputs) {
    if (!input.arrived) return input.peer;
  }
  const SliceCollective* inner =
      resources_.collectives.of(graph_.component_of(shard.times.invocation.vertex));
  const int member =
      inner && stage_ == Stage::exchanging ? inner->planned.exchange->awaited_rank() : -1;
  return member < 0 ? -1 : resources_.rank - shard.index + member;
}

void ShardRunner::note_wrong(const Shard& shard, const std::string& what) {
  const auto [vertex, run] = shard.times.invocation;
  if (!wrong_) {
    wrong_ =
        fmt::format("{} in run {} of {}, on rank {}: {}", graph_.component_of(vertex).name, run,
                    graph_.tasks[graph_.vertices[vertex].task].name, resources_.rank, what);
  }
}

}  // namespace gradex::measure
