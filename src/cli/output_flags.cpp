#include "cli/output_flags.hpp"

#include <filesystem>

namespace gradex {

std::vector<Flag> with_output_flags(std::vector<Flag> flags) {
  flags.push_back({"--format", "FORMAT", "Standard output as table, csv or json", "table"});
  flags.push_back({"--output", "FILE", "Also write JSON Lines, or CSV if FILE ends in .csv"});
  flags.push_back({"--force", "", "Replace output files that exist"});
  return flags;
}

OutputOptions output_options(const Arguments& arguments) {
  OutputOptions options{.format = arguments.value("--format", format_names),
                        .overwrite = arguments.given("--force")};
  if (arguments.given("--output")) options.path = arguments.text("--output");
  return options;
}

Flag results_flag() { return {"results", "FILE...", "Result files, as JSON Lines", "", true}; }

std::vector<ResultFile> read_results(const Arguments& arguments) {
  std::vector<ResultFile> files;
  for (const std::string& path : arguments.all("results")) files.push_back(ResultFile::read(path));
  for (const ResultFile& file : files) {
    std::error_code missing;
    if (std::filesystem::equivalent(file.name(), arguments.text("--output"), missing))
      fail("--output would replace the results in {}; choose another name", file.name());
  }
  if (files.empty()) fail("name a result file, as written by --output FILE.jsonl");
  return files;
}

}  // namespace gradex
