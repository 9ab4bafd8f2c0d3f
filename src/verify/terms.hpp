#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace gradex {

/// A symbolic value: one rank's starting block, or a sum. Equal terms are equal bit for bit.
using Term = std::int64_t;

class Terms {
 public:
  struct Origin {
    int rank;
    int block;
    friend bool operator==(Origin, Origin) = default;
  };

  /// What an all-to-all's output holds before anything is written to it.
  static constexpr Term unwritten = INT64_MAX;

  static Term start(int rank, int block) { return (Term{rank} << 31) | block; }

  /// Addition commutes but does not associate. A 16-bit sum that is `rounded` differs from one
  /// that goes on at full precision.
  Term add(Term a, Term b, bool rounded);

  /// The starting blocks in `term`, with repeats; at most `limit` of them.
  std::vector<Origin> origins(Term term, std::size_t limit) const;

 private:
  struct Sum {
    Term left;
    Term right;
    bool rounded;
    friend bool operator==(const Sum&, const Sum&) = default;
  };
  struct Hash {
    std::size_t operator()(const Sum& sum) const;
  };

  std::vector<Sum> sums_;  ///< Sum i is the term -1 - i.
  std::unordered_map<Sum, Term, Hash> known_;
};

}  // namespace gradex
