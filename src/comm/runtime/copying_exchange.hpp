#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "comm/runtime/exchange.hpp"
#include "core/errors.hpp"
#include "core/units.hpp"

namespace gradex::comm {

/// Starts one of the MPI library's collectives on a copy of the caller's buffers, so that it can be
/// abandoned. A blocking run cannot time out, and needs no copy.
class CopyingExchange final : public Exchange {
 public:
  CopyingExchange(std::unique_ptr<Exchange> inner, std::size_t bytes, bool has_input)
      : inner_{std::move(inner)},
        bytes_{bytes},
        has_input_{has_input},
        // It is not cleared, so a plan that is never started uses no physical memory.
        copy_{static_cast<std::byte*>(std::malloc(scratch_bytes() + 1)), std::free} {
    if (!copy_) fail<Unsupported>("cannot allocate {} of memory", format_size(scratch_bytes()));
  }

  void run(Buffers buffers, const Waiter& waiter) override { inner_->run(buffers, waiter); }

  void start(Buffers buffers) override {
    data_ = buffers.data;
    std::byte* const given = copy_.get() + (has_input_ ? bytes_ : 0);
    std::copy_n(has_input_ ? buffers.input : data_, bytes_, given);
    inner_->start({copy_.get(), has_input_ ? given : nullptr});
  }

  Poll poll() override {
    const Poll found = inner_->poll();
    if (found == Poll::done) std::copy_n(copy_.get(), bytes_, data_);
    return found;
  }

  int awaited_rank() const override { return inner_->awaited_rank(); }
  bool count_traffic(std::span<double> bytes_to_rank) const override {
    return inner_->count_traffic(bytes_to_rank);
  }
  std::size_t scratch_bytes() const override { return has_input_ ? 2 * bytes_ : bytes_; }

 private:
  std::unique_ptr<Exchange> inner_;
  std::size_t bytes_;
  bool has_input_;
  std::shared_ptr<std::byte> copy_;
  std::byte* data_ = nullptr;
};

}  // namespace gradex::comm
