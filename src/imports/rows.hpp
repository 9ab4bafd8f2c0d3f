#pragma once

#include <span>
#include <string>

#include "imports/import.hpp"
#include "imports/log_lines.hpp"

namespace gradex {

/// A time as some tool reports it.
struct ImportedRow {
  int line = 0;
  std::string tool;
  std::string collective;
  std::string algorithm = "mpi";
  std::optional<int> ranks;
  std::optional<int> nodes;
  double bytes = 0;
  bool bytes_are_a_share = false;  ///< Of one rank, where gradex and nccl-tests count all ranks'.
  std::string dtype = "byte";
  double time_us = 0;
  std::string statistic;
  bool wrong = false;
  Record details = Record::object();
};

class ImportedRows {
 public:
  ImportedRows(const TextFile& file, const ImportOptions& given) : options{given}, file_{file} {}

  /// Refuses a row whose ranks nobody has given.
  void add(const ImportedRow& row);
  void warn(int line, std::string_view message);
  /// Warns if so. `decimals` are those that the tool prints in its last column.
  bool is_cut(const LogLine& line, std::size_t decimals);
  std::string place(int line) const { return file_.place(line); }
  const std::string& file_name() const { return file_.name(); }

  const ImportOptions& options;
  Imported found;

 private:
  const TextFile& file_;
};

/// gradex's name for a tool's name of a test or a type.
std::string usual_collective(std::string_view name);
std::string usual_type(std::string_view name);

// Each takes what it knows, and passes over the rest.
void read_osu(std::span<const LogLine> lines, ImportedRows& rows);
void read_imb(std::span<const LogLine> lines, ImportedRows& rows);
void read_nccl(std::span<const LogLine> lines, ImportedRows& rows);
void read_table(const TextFile& file, ImportedRows& rows);

}  // namespace gradex
