#include "cli/flags/import_flags.hpp"

#include "analyze/import/test_names.hpp"
#include "cli/flags/exchange_flags.hpp"
#include "cli/flags/output_flags.hpp"
#include "cli/log.hpp"

namespace gradex::cli {

Flag log_ranks_flag() {
  return {"--ranks", "N", "Number of ranks in a log's collectives, if the log does not say"};
}

std::vector<Flag> import_flags() {
  return {{"--nodes", "N", "Number of nodes in a log's tests, if the log does not say"},
          Flag{"--collective", "NAME", "The collective that a log timed, if the log does not say"}
              .among(comm::collective_names.list())};
}

analyze::ImportOptions import_options(const Arguments& arguments) {
  return {arguments.optional_integer("--ranks", 1, max_rank_count),
          arguments.optional_integer("--nodes", 1, max_rank_count),
          arguments.optional_value("--collective", [](std::string_view name) {
            const std::vector<std::string>& names = analyze::imported_test_names();
            return names[find_name(analyze::usual_collective(name), names, "collective")];
          })};
}

std::vector<records::ResultFile> read_results_or_logs(const Arguments& arguments) {
  std::vector<records::ResultFile> files;
  for (const std::string& path : result_paths(arguments))
    files.push_back(analyze::read_results_or_log(analyze::read_log(path), import_options(arguments),
                                                 log_warning));
  return files;
}

}  // namespace gradex::cli
