// Finds two edge-disjoint Hamiltonian cycles of a two-dimensional torus by colouring its links. Row
// links start in one colour and column links in the other. Swapping the colours around a rectangle
// whose links alternate keeps two links of each colour at every cell, and joins or splits loops.
// Swaps along the diagonal join nearly all loops, and a seeded search near its end joins the rest.
// Unlike the closed formula, which needs one side to divide the other, this works for any sides.
#include "collectives/phases/cycles.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "core/ranges.hpp"

namespace gradex::comm {
namespace {

using Cells = std::vector<int>;

/// Needs 3 <= rows <= columns. Link 2c leads right from cell c, and link 2c + 1 down.
class LinkColouring {
 public:
  LinkColouring(int rows, int columns)
      : rows_{rows}, columns_{columns}, colour_(2 * rows * columns) {
    for (int link = 0; link < std::ssize(colour_); ++link) colour_[link] = link % 2;
    for (int column = 0; column + 1 < columns; ++column) {
      const int row = column < rows ? column : rows - 2 + (column - rows) % 2;
      swap_colours(outline(moved(0, row, column), 1, 1));
    }
    join_last_loops();
  }

  Cells cycle(int colour) const {
    Cells visited;
    walk(link_from(0, colour, -1), 0, [&](int /*link*/, int cell) { visited.push_back(cell); });
    return visited;
  }

 private:
  void join_last_loops() {
    Random random{1};
    const auto draw = [&](int limit) { return static_cast<int>(random.below(limit)); };
    const auto alike = [this](int a, int b) { return colour_[a] == colour_[b]; };
    for (int loops = count_loops(); loops > 2;) {
      const int up = draw(6);
      const int corner = moved(0, 1 - up, 1 - draw(6));
      const int shape = draw(3);
      const std::vector<int> sides = outline(corner, shape == 1 ? 2 : 1, shape == 2 ? 2 : 1);
      if (std::adjacent_find(sides.begin(), sides.end(), alike) != sides.end()) continue;
      swap_colours(sides);
      if (const int now = count_loops(); now <= loops) {
        loops = now;
      } else {
        swap_colours(sides);
      }
    }
  }

  int moved(int cell, int down, int right) const {
    return wrap(cell / columns_ + down, rows_) * columns_ + wrap(cell % columns_ + right, columns_);
  }

  /// The links around a rectangle, in order.
  std::vector<int> outline(int corner, int height, int width) const {
    std::vector<int> links;
    links.reserve(2 * (height + width));
    for (int i = 0; i < width; ++i) links.push_back(2 * moved(corner, 0, i));
    for (int i = 0; i < height; ++i) links.push_back(2 * moved(corner, i, width) + 1);
    for (int i = width; i-- > 0;) links.push_back(2 * moved(corner, height, i));
    for (int i = height; i-- > 0;) links.push_back(2 * moved(corner, i, 0) + 1);
    return links;
  }

  void swap_colours(const std::vector<int>& links) {
    for (const int link : links) colour_[link] ^= 1;
  }

  int link_from(int cell, int colour, int except) const {
    for (const int link :
         {2 * cell, 2 * cell + 1, 2 * moved(cell, 0, -1), 2 * moved(cell, -1, 0) + 1}) {
      if (colour_[link] == colour && link != except) return link;
    }
    return except;
  }

  template <class Visit>
  void walk(int first_link, int cell, const Visit& visit) const {
    int link = first_link;
    do {
      visit(link, cell);
      cell = cell != link / 2 ? link / 2 : moved(cell, link % 2, 1 - link % 2);
      link = link_from(cell, colour_[link], link);
    } while (link != first_link);
  }

  int count_loops() const {
    std::vector<bool> seen(colour_.size());
    int loops = 0;
    for (int link = 0; link < std::ssize(colour_); ++link) {
      if (seen[link]) continue;
      walk(link, link / 2, [&](int on, int /*cell*/) { seen[on] = true; });
      ++loops;
    }
    return loops;
  }

  int rows_;
  int columns_;
  std::vector<int> colour_;
};

/// Handles grids of one or two rows, in which the links between the rows come in pairs.
std::vector<Cells> narrow_cycles(int rows, int columns) {
  if (rows == 1 || columns % 2 == 1) {
    Cells out_and_back(rows * columns);
    std::iota(out_and_back.begin(), out_and_back.end(), 0);
    std::reverse(out_and_back.begin() + columns, out_and_back.end());
    return {out_and_back};
  }
  std::vector<Cells> zigzags(2);
  for (int step = 0; step < 2 * columns; ++step) {
    for (const int way : {0, 1})
      zigzags[way].push_back(((step + 1) / 2 + way) % 2 * columns + step / 2);
  }
  return zigzags;
}

std::vector<Cycle> find_cycles(const Extents& extents) {
  const int columns = std::max(extents.front(), extents.back());
  const int rows = cells_in(extents) / columns;
  std::vector<Cells> found;
  if (rows <= 2) {
    found = narrow_cycles(rows, columns);
  } else {
    const LinkColouring colouring{rows, columns};
    found = {colouring.cycle(0), colouring.cycle(1)};
  }
  std::vector<Cycle> cycles;
  for (Cells& cells : found) {
    Cycle& cycle = cycles.emplace_back(Cycle{std::move(cells), Cells(rows * columns)});
    for (int place = 0; place < rows * columns; ++place) {
      int& cell = cycle.cells[place];
      if (extents.back() != columns) cell = cell % columns * rows + cell / columns;
      cycle.place_of_cell[cell] = place;
    }
  }
  return cycles;
}

}  // namespace

const std::vector<Cycle>& disjoint_cycles(const Extents& extents) {
  thread_local std::pair<Extents, std::vector<Cycle>> last;
  if (last.first != extents) last = {extents, find_cycles(extents)};
  return last.second;
}

}  // namespace gradex::comm
