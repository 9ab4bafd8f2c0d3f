#include <algorithm>
#include <cctype>
#include <optional>
#include <unordered_set>

#include "core/delimited.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "workload/files/readers.hpp"

namespace gradex::workload {
namespace {

struct TensorColumns {
  std::size_t name = 0;
  std::size_t size = 1;
  std::size_t count = 2;
  bool shapes = false;  ///< If so, "64,128" is two dimensions and not one number.
  bool calls = false;   ///< The rows are logged MPI calls, which are not merged into buckets.
};

std::string letters_of(const std::string& cell) {
  std::string letters = lower(cell);
  std::erase_if(letters, [](unsigned char c) { return std::isalpha(c) == 0; });
  return letters;
}

std::optional<std::size_t> column_titled(const DelimitedRow& row,
                                         std::initializer_list<std::string_view> titles) {
  for (const std::string_view title : titles) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (letters_of(row.cells[i]) == title) return i;
    }
  }
  return std::nullopt;
}

std::optional<TensorColumns> as_heading(const DelimitedRow& row) {
  const auto name =
      column_titled(row, {"name", "tensor", "tensorname", "parameter", "param", "layer", "call"});
  const auto size =
      column_titled(row, {"elements", "numel", "parameters", "params", "count", "size"});
  const auto shape = column_titled(row, {"shape"});
  if (!name || !(size || shape)) return std::nullopt;
  return TensorColumns{*name, size ? *size : *shape, row.cells.size(), !size,
                       name == column_titled(row, {"call"})};
}

/// Parses "9408", "64x3x7x7", or a shape as Python prints it.
std::size_t elements_in(std::string cell, bool is_shape, char delimiter) {
  const auto open = cell.find_last_of("[(");
  if (open != std::string::npos)
    cell = cell.substr(open + 1, cell.find_first_of("])", open) - open - 1);
  const bool crossed = cell.find_first_of("xX*") != std::string::npos;
  if (!is_shape && !crossed && open == std::string::npos) return parse_count(cell, delimiter);
  std::replace_if(
      cell.begin(), cell.end(), [](char c) { return c == 'x' || c == 'X' || c == '*'; }, ',');
  double elements = 1;
  for (const std::string& side : split(cell, ',')) {
    if (!side.empty() || crossed) elements *= static_cast<double>(parse_count(side, delimiter));
  }
  return static_cast<std::size_t>(std::min(elements, 0x1p62));
}

class TensorListReader {
 public:
  TensorListReader(const TensorColumns& columns, char delimiter)
      : columns_{columns}, delimiter_{delimiter} {}

  void read(const DelimitedRow& row, Model& model) {
    if (row.cells.size() > columns_.count) {
      fail(
          "the row has {} cells, and there are {} columns; name them all in a heading like "
          "'name,elements', and quote any cell that holds a '{}'",
          row.cells.size(), columns_.count, delimiter_);
    }
    if (row.cells.size() <= std::max(columns_.name, columns_.size) ||
        row.cells[columns_.size].empty()) {
      fail("'{}' lacks a name or a size; write rows like 'conv1.weight,9408'",
           excerpt(row.cells.front()));
    }
    const std::string& name = row.cells[columns_.name];
    const std::size_t elements = elements_in(row.cells[columns_.size], columns_.shapes, delimiter_);
    if (is_total(row)) {
      if (elements == parameters_) return;
      fail("the total is {}, and the rows above add up to {}; check them, or delete this row",
           elements, parameters_);
    }
    if (!names_.insert(name).second) fail("'{}' is listed twice; keep one", excerpt(name));
    parameters_ += std::min(elements, Model::max_parameters + 1);
    if (parameters_ > Model::max_parameters || names_.size() > Model::max_tensors) {
      fail("the list is past the limit of {} tensors or 2^46 parameters", Model::max_tensors);
    }
    model.layers.push_back({.tensors = {{name, elements, static_cast<double>(elements)}}});
  }

 private:
  bool is_total(const DelimitedRow& row) const {
    const std::string& name = row.cells[columns_.name];
    const std::string label = lower(name.substr(0, name.find(':')));
    return label.empty() || label == "total" || label == "sum" || label == "grand total";
  }

  TensorColumns columns_;
  char delimiter_;
  std::unordered_set<std::string> names_;
  std::size_t parameters_ = 0;
};

}  // namespace

Model parse_tensor_list(const TextFile& file) {
  const DelimitedTable table = parse_delimited(file);
  // Rows above the heading are taken as a title and skipped.
  auto row = std::find_if(table.rows.begin(), table.rows.end(), as_heading);
  const TensorColumns columns = row == table.rows.end() ? TensorColumns{} : *as_heading(*row);
  if (row == table.rows.end()) {
    row = table.rows.begin();
    if (row != table.rows.end() &&
        row->cells.back().find_first_of("0123456789") == std::string::npos) {
      fail(
          "{}: no heading names the columns; call them 'name' and 'elements' (not bytes), or "
          "'name' and 'shape'",
          file.place(row->line));
    }
  }

  Model model{.name = file.name()};
  model.bucket_per_tensor = columns.calls;
  TensorListReader reader{columns, table.delimiter};
  for (; row != table.rows.end(); ++row) {
    if (!as_heading(*row)) with_context(file.place(row->line), [&] { reader.read(*row, model); });
  }
  if (model.parameters() == 0) {
    fail("{}: it lists no parameters; write rows like 'conv1.weight,9408'", file.name());
  }
  return model;
}

}  // namespace gradex::workload
