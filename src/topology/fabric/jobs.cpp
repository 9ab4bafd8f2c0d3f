#include "topology/fabric/jobs.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "core/random.hpp"
#include "core/ranges.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "topology/fabric/spec.hpp"

namespace gradex::topology {
namespace {

/// The free boards, as a set of columns for each row.
class FreeBoards {
 public:
  explicit FreeBoards(const Fabric& fabric) {
    if (fabric.kind() != "hxmesh") {
      fail("jobs are allocated only on a HammingMesh; give a spec like hxmesh:board=2x2,grid=8x8");
    }
    columns_ = fabric.units().grid[1];
    rows_.assign(fabric.units().grid[0], Columns(ceil_div(columns_, word_bits)));
    for (auto& row : rows_) {
      for (int column = 0; column < columns_; ++column) row[column / word_bits] |= bit(column);
    }
    for (int endpoint = 0; endpoint < fabric.endpoints(); ++endpoint) {
      const int board = fabric.units().of_endpoint[endpoint];
      if (!fabric.usable(endpoint)) remove(board / columns_, board % columns_);
    }
  }

  int count() const {
    int sum = 0;
    for (const auto& row : rows_) sum += shared(row, row);
    return sum;
  }

  /// Tries each row as the first, and adds later rows while enough free columns remain in common.
  SubMesh take(int rows, int columns) {
    // Boards are never freed, so a shape that did not fit once is not searched for again.
    if (columns > columns_ || failed_shapes_.contains({rows, columns})) return {};
    for (int first = 0; first + rows <= std::ssize(rows_); ++first) {
      if (shared(rows_[first], rows_[first]) < columns) continue;
      Columns common = rows_[first];
      std::vector<int> chosen;
      for (int row = first; row < std::ssize(rows_) && std::ssize(chosen) < rows; ++row) {
        if (shared(common, rows_[row]) < columns) continue;
        for (std::size_t i = 0; i < common.size(); ++i) common[i] &= rows_[row][i];
        chosen.push_back(row);
      }
      if (std::ssize(chosen) == rows) return claim(std::move(chosen), common, columns);
    }
    failed_shapes_.emplace(rows, columns);
    return {};
  }

 private:
  using Columns = std::vector<std::uint64_t>;
  static constexpr int word_bits = 64;

  static std::uint64_t bit(int column) { return std::uint64_t{1} << (column % word_bits); }

  static int shared(const Columns& one, const Columns& other) {
    int count = 0;
    for (std::size_t i = 0; i < one.size(); ++i) count += std::popcount(one[i] & other[i]);
    return count;
  }

  void remove(int row, int column) { rows_[row][column / word_bits] &= ~bit(column); }

  SubMesh claim(std::vector<int> rows, const Columns& common, int columns) {
    SubMesh job{.rows = std::move(rows)};
    for (int column = 0; std::ssize(job.columns) < columns; ++column) {
      if ((common[column / word_bits] & bit(column)) == 0) continue;
      job.columns.push_back(column);
      for (const int row : job.rows) remove(row, column);
    }
    return job;
  }

  int columns_;
  std::vector<Columns> rows_;
  std::set<std::pair<int, int>> failed_shapes_;
};

int board_side(const Fabric& fabric, int dimension) {
  return fabric.grid()[dimension] / fabric.units().grid[dimension];
}

/// The row counts to try, best first.
std::vector<int> row_counts(const JobRequest& request, bool square_boards) {
  if (request.rows > 0) {
    // Transposing a job keeps its grid of accelerators only if the boards are square.
    if (square_boards) return {request.rows, request.boards / request.rows};
    return {request.rows};
  }
  std::vector<int> counts;
  for (int side = 1; side * side <= request.boards; ++side) {
    if (request.boards % side == 0) counts.insert(counts.begin(), {side, request.boards / side});
  }
  return counts;
}

JobRequest parse_job(std::string_view text) {
  const Extents sides = parse_extents(text);
  if (sides.size() == 1) return {sides[0]};
  if (sides.size() > 2 || 1LL * sides[0] * sides[1] > max_endpoints) {
    fail("'{}' is not a job; give ROWSxCOLUMNS or a count, of at most {} boards", excerpt(text),
         max_endpoints);
  }
  return {sides[0] * sides[1], sides[0]};
}

}  // namespace

std::vector<JobRequest> parse_jobs(std::string_view text) {
  std::vector<JobRequest> requests;
  for (const std::string_view field : split(text, ',')) {
    const auto star = field.find('*');
    const int repeats =
        star == std::string_view::npos ? 1 : parse_int(field.substr(star + 1), 1, max_jobs);
    requests.insert(requests.end(), repeats, parse_job(field.substr(0, star)));
    if (requests.size() > max_jobs) fail("that is past the limit of {} jobs; give fewer", max_jobs);
  }
  return requests;
}

JobAllocation allocate_jobs(const Fabric& fabric, std::span<const JobRequest> requests) {
  FreeBoards free{fabric};
  JobAllocation allocation{std::vector<SubMesh>(requests.size()), free.count()};
  std::vector<std::pair<int, std::size_t>> largest_first;
  for (std::size_t i = 0; i < requests.size(); ++i)
    largest_first.emplace_back(-requests[i].boards, i);
  std::sort(largest_first.begin(), largest_first.end());
  const bool square_boards = board_side(fabric, 0) == board_side(fabric, 1);
  for (const auto& entry : largest_first) {
    const JobRequest& request = requests[entry.second];
    SubMesh& job = allocation.jobs[entry.second];
    for (const int rows : row_counts(request, square_boards)) {
      if (job.boards() == 0) job = free.take(rows, request.boards / rows);
    }
    allocation.allocated_boards += job.boards();
  }
  return allocation;
}

std::vector<int> endpoints_of(const Fabric& fabric, const SubMesh& job) {
  const auto lines = [&](const std::vector<int>& boards, int dimension) {
    const int side = board_side(fabric, dimension);
    std::vector<int> found;
    for (const int board : boards) {
      for (int i = 0; i < side; ++i) found.push_back(board * side + i);
    }
    return found;
  };
  std::vector<int> endpoints;
  const auto columns = lines(job.columns, 1);
  for (const int row : lines(job.rows, 0)) {
    for (const int column : columns) endpoints.push_back(row * fabric.grid()[1] + column);
  }
  return endpoints;
}

std::vector<JobRequest> random_job_mix(const Fabric& fabric, std::uint64_t seed) {
  Random random{seed};
  const auto draw_side = [&](int dimension) {
    const auto longest = static_cast<unsigned>(std::max(1, fabric.units().grid[dimension] / 2));
    return 1 << random.below(std::bit_width(longest));
  };
  std::vector<JobRequest> requests;
  for (int left = FreeBoards{fabric}.count(); left > 0;) {
    const int rows = draw_side(0);
    const int boards = rows * draw_side(1);
    if (boards > left) continue;
    requests.push_back({boards, rows});
    left -= boards;
  }
  return requests;
}

}  // namespace gradex::topology
