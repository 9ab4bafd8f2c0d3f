#include "verify/simulation.hpp"

#include <deque>
#include <numeric>

#include "core/random.hpp"
#include "schedule/dump.hpp"
#include "verify/flaw.hpp"

namespace gradex {
namespace {

/// This is enough to track every block of a ring on 1,024 ranks.
constexpr int most_tracked_values = 1024 * 1024;

std::vector<int> blocks_to_track(int blocks, int ranks) {
  std::vector<int> tracked(blocks);
  std::iota(tracked.begin(), tracked.end(), 0);
  Random{1}.shuffle(tracked);
  tracked.resize(std::min(blocks, std::max(16, most_tracked_values / ranks)));
  std::sort(tracked.begin(), tracked.end());
  return tracked;
}

/// The progress of one lane of one rank, and the round that it has posted.
struct Strand {
  int rank;
  const Lane* lane;
  Cursor cursor;
  std::vector<Transfer> transfers;
  std::vector<std::vector<Term>> arrived;  ///< The received values, indexed by transfer.
  /// Sorted (channel, transfer) pairs, so that the messages of a channel match in order, as in MPI.
  std::vector<std::pair<int, int>> messages;
  std::vector<bool> matched;
  int unmatched = 0;
  int steps_done = 0;
  int chain_before = 0;
  int chain_after = 0;
};

int channel(int peer, bool sending) { return 2 * peer + (sending ? 1 : 0); }

class Simulation {
 public:
  Simulation(const Problem& problem, std::span<const Schedule> schedules)
      : ranks_{problem.ranks()},
        lanes_{schedules.front().lanes.size()},
        two_buffers_{problem.collective == Collective::alltoall},
        held_{schedules.front().blocks, blocks_to_track(schedules.front().blocks, ranks_)},
        places_below_(held_.blocks + 1),
        sent_(ranks_) {
    for (const int block : held_.tracked) places_below_[block + 1] = 1;
    std::partial_sum(places_below_.begin(), places_below_.end(), places_below_.begin());
    for (int rank = 0; rank < ranks_; ++rank) {
      auto& values = held_.values.emplace_back();
      for (const int block : held_.tracked) {
        values.push_back(two_buffers_ ? Terms::unwritten : Terms::start(rank, block));
      }
      for (const Lane& lane : schedules[rank].lanes) strands_.push_back({rank, &lane});
    }
  }

  Holdings run() && {
    for (Strand& strand : strands_) post(strand);
    for (; !finished_.empty(); finished_.pop_front()) {
      Strand& strand = *finished_.front();
      apply(strand);
      strand.cursor.advance(*strand.lane);
      ++strand.steps_done;
      strand.chain_before = strand.chain_after;
      held_.longest_chain = std::max(held_.longest_chain, strand.chain_after);
      post(strand);
    }
    for (const Strand& strand : strands_) {
      if (strand.unmatched > 0) report_deadlock(strand);
    }
    held_.most_blocks_sent = *std::max_element(sent_.begin(), sent_.end());
    return std::move(held_);
  }

 private:
  Range<int> places(BlockRange blocks) const {
    return {places_below_[blocks.first], places_below_[blocks.end()] - places_below_[blocks.first]};
  }

  void post(Strand& strand) {
    strand.messages.clear();
    if (strand.cursor.at_end(*strand.lane)) return;
    const Step& step = strand.lane->steps[strand.cursor.step];
    strand.transfers.clear();
    for (const Transfer& stored : step.transfers) {
      const Transfer transfer = step.on_turn(stored, strand.cursor.turn, ranks_);
      if (transfer.is_message()) {
        strand.messages.emplace_back(channel(transfer.peer, transfer.action == Action::send),
                                     static_cast<int>(strand.transfers.size()));
      }
      strand.transfers.push_back(transfer);
    }
    std::sort(strand.messages.begin(), strand.messages.end());
    strand.arrived.resize(strand.transfers.size());
    strand.matched.assign(strand.transfers.size(), false);
    strand.unmatched = static_cast<int>(strand.messages.size());
    if (strand.unmatched == 0) finished_.push_back(&strand);
    for (const auto& [_, index] : strand.messages) match(strand, index);
  }

  void match(Strand& strand, int index) {
    const Transfer& transfer = strand.transfers[index];
    if (transfer.peer == strand.rank) {
      fail<Flaw>("rank {} cannot {}: the peer is the rank itself", strand.rank, describe(transfer));
    }
    const bool sending = transfer.action == Action::send;
    Strand& peer = strands_[transfer.peer * lanes_ + (&strand - strands_.data()) % lanes_];
    const int wanted = channel(strand.rank, !sending);
    auto other = std::lower_bound(peer.messages.begin(), peer.messages.end(), std::pair{wanted, 0});
    for (; other != peer.messages.end() && other->first == wanted; ++other) {
      if (peer.matched[other->second]) continue;
      return sending ? deliver(strand, index, peer, other->second)
                     : deliver(peer, other->second, strand, index);
    }
  }

  void deliver(Strand& sender, int sent, Strand& receiver, int received) {
    const BlockRange from = sender.transfers[sent].blocks;
    const BlockRange to = receiver.transfers[received].blocks;
    if (two_buffers_ ? from.count != to.count : from != to) {
      fail<Flaw>("rank {} sends {} where rank {} expects {}", sender.rank, describe(from),
                 receiver.rank, describe(to));
    }
    auto& payload = receiver.arrived[received];
    payload.clear();
    for (int place = places(to).first; place < places(to).end(); ++place) {
      const int source = held_.tracked[place] - to.first + from.first;
      payload.push_back(two_buffers_ ? Terms::start(sender.rank, source)
                                     : held_.values[sender.rank][place]);
    }
    sent_[sender.rank] += from.count;
    const int chain = std::max(sender.chain_before, receiver.chain_before) + 1;
    for (const auto& [strand, index] : {std::pair{&sender, sent}, std::pair{&receiver, received}}) {
      strand->matched[index] = true;
      strand->chain_after = std::max(strand->chain_after, chain);
      if (--strand->unmatched == 0) finished_.push_back(strand);
    }
  }

  void apply(const Strand& strand) {
    overwrite(strand);
    const std::span<const Transfer> transfers = strand.transfers;
    for (std::size_t first = 0; first < transfers.size();) {
      const std::size_t length = sum_length(transfers.subspan(first));
      if (length > 0) sum(strand, first, length);
      first += std::max<std::size_t>(length, 1);
    }
  }

  void overwrite(const Strand& strand) {
    auto& values = held_.values[strand.rank];
    written_.clear();
    for (std::size_t i = 0; i < strand.transfers.size(); ++i) {
      const Transfer& transfer = strand.transfers[i];
      if (transfer.action != Action::receive && transfer.action != Action::copy) continue;
      written_.emplace_back(transfer.blocks.first, transfer.blocks.end());
      const Range<int> range = places(transfer.blocks);
      for (int place = range.first; place < range.end(); ++place) {
        values[place] = transfer.action == Action::copy
                            ? Terms::start(strand.rank, held_.tracked[place])
                            : strand.arrived[i][place - range.first];
      }
    }
    std::sort(written_.begin(), written_.end());
    for (std::size_t i = 1; i < written_.size(); ++i) {
      if (written_[i].first < written_[i - 1].second) {
        fail<Flaw>("rank {} writes block {} twice in round {}", strand.rank, written_[i].first,
                   strand.steps_done + 1);
      }
    }
  }

  void sum(const Strand& strand, std::size_t first, std::size_t length) {
    const auto operands = std::span{strand.transfers}.subspan(first, length);
    const bool own_first = std::all_of(operands.begin(), operands.end(),
                                       [](const Transfer& each) { return each.is_message(); });
    const Range<int> range = places(operands.front().blocks);
    for (int place = range.first; place < range.end(); ++place) {
      Term& own = held_.values[strand.rank][place];
      const auto operand = [&](std::size_t i) {
        return operands[i].is_message() ? strand.arrived[first + i][place - range.first] : own;
      };
      Term total = own_first ? own : operand(0);
      for (std::size_t i = own_first ? 0 : 1; i < length; ++i) {
        total = held_.terms.add(total, operand(i), i + 1 == length);
      }
      own = total;
    }
  }

  [[noreturn]] static void report_deadlock(const Strand& strand) {
    const auto stuck = std::find_if(strand.messages.begin(), strand.messages.end(),
                                    [&](const auto& each) { return !strand.matched[each.second]; });
    fail<Flaw>("deadlock: in round {}, rank {} waits forever to {}", strand.steps_done + 1,
               strand.rank, describe(strand.transfers[stuck->second]));
  }

  int ranks_;
  std::size_t lanes_;
  bool two_buffers_;
  Holdings held_;
  std::vector<int> places_below_;
  std::vector<long long> sent_;
  std::vector<Strand> strands_;
  std::deque<Strand*> finished_;
  std::vector<std::pair<int, int>> written_;
};

}  // namespace

Holdings simulate(const Problem& problem, std::span<const Schedule> schedules) {
  return Simulation{problem, schedules}.run();
}

}  // namespace gradex
