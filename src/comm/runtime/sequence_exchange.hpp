#pragma once

#include <memory>
#include <vector>

#include "comm/runtime/exchange.hpp"

namespace gradex::comm {

/// Several exchanges on the same buffer, one after another.
class SequenceExchange final : public Exchange {
 public:
  void append(std::unique_ptr<Exchange> phase) { phases_.push_back(std::move(phase)); }

  void start(Buffers buffers) override {
    buffers_ = buffers;
    current_ = 0;
    phases_.front()->start(buffers);
  }

  Poll poll() override {
    const Poll found = phases_[current_]->poll();
    if (found != Poll::done || current_ + 1 == phases_.size()) return found;
    phases_[++current_]->start(buffers_);
    return Poll::moved;
  }

  void abandon() override { phases_[current_]->abandon(); }

  int awaited_rank() const override { return phases_[current_]->awaited_rank(); }

  bool count_traffic(std::span<double> bytes_to_rank) const override {
    bool known = true;
    for (const auto& phase : phases_) known = phase->count_traffic(bytes_to_rank) && known;
    return known;
  }

  std::size_t scratch_bytes() const override {
    std::size_t bytes = 0;
    for (const auto& phase : phases_) bytes += phase->scratch_bytes();
    return bytes;
  }

 private:
  std::vector<std::unique_ptr<Exchange>> phases_;
  std::size_t current_ = 0;
  Buffers buffers_;
};

}  // namespace gradex::comm
