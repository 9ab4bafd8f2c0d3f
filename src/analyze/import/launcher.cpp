// OSU's collectives do not print how many ranks ran them, but job scripts often echo the launcher's
// command. Letter case matters there, and so does the launcher: -N counts nodes for srun, and ranks
// on each node for Open MPI's mpirun and for aprun.
#include "analyze/import/launcher.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analyze/import/log_lines.hpp"
#include "core/ranges.hpp"
#include "core/text.hpp"

namespace gradex::analyze {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), word) != names.end();
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_launcher(std::string_view word) {
  const std::string_view name = base_name(word);
  return name.starts_with("mpirun") || name.starts_with("mpiexec") ||
         is_one_of(name, {"srun", "aprun", "oshrun", "orterun", "prterun"});
}

bool is_benchmark(std::string_view word) {
  const std::string name = lower(base_name(word));
  return !word.starts_with('-') &&
         (name.starts_with("osu_") || name.starts_with("imb-") || name.find("_perf") != npos);
}

/// Zero for a range such as "2-4", or a shell variable.
int exact_count(std::string_view value) {
  return value.find_first_not_of("0123456789") == npos ? count_in(value) : 0;
}

class LauncherOptions {
 public:
  explicit LauncherOptions(bool of_srun) : of_srun_{of_srun} {}

  /// Reads "-n 8", "-n8" and "--ntasks=8" alike.
  void read(std::string_view word, std::string_view next) {
    word.remove_prefix(std::min(word.find_first_not_of('-'), word.size()));
    const auto end = word.find_first_of("=0123456789");
    if (end == npos) return set(word, next);
    set(word.substr(0, end), word.substr(end + (word[end] == '=' ? 1 : 0)));
  }

  /// The parts of "mpirun -n 1 a : -n 1 b" add up.
  void end_part() { ranks_ += std::exchange(part_ranks_, 0); }

  JobSize job() const {
    long long ranks = ranks_;
    const long long offered = nodes_ > 0 ? nodes_ : std::ssize(hosts_);
    if (ranks == 0) ranks = offered * per_node_;
    if (ranks > 1 << 24) return {};
    const int count = static_cast<int>(ranks);
    if (nodes_ > 0) return {count, nodes_};
    if (count > 0 && per_node_ > 0) return {count, ceil_div(count, per_node_)};
    return {count, hosts_in_use(count)};
  }

 private:
  void set(std::string_view name, std::string_view value) {
    if (is_one_of(name, {"n", "np", "ntasks"})) {
      part_ranks_ = exact_count(value);
    } else if (of_srun_ && is_one_of(name, {"N", "nodes"})) {
      nodes_ = exact_count(value);
    } else if (is_one_of(name, {"N", "ppn", "npernode", "perhost", "ntasks-per-node",
                                "tasks-per-node"})) {
      per_node_ = exact_count(value);
    } else if (name == "map-by" && value.starts_with("ppr:") && value.find(":node") != npos) {
      per_node_ = count_in(value.substr(4));
    } else if (!of_srun_ && is_one_of(name, {"H", "host", "hosts"})) {
      for (const std::string& host : split(value, ',')) hosts_.push_back(host);
    }
  }

  /// Ranks fill the slots of "a:4,b:4" in order.
  int hosts_in_use(int ranks) const {
    std::set<std::string> used;
    for (const std::string& host : hosts_) {
      if (host.find_first_of("$[`") != npos) return 0;
      if (ranks <= 0) break;
      const auto colon = host.find(':');
      used.insert(host.substr(0, colon));
      ranks -= colon == npos ? 1 : count_in(host.substr(colon + 1));
    }
    return static_cast<int>(used.size());
  }

  bool of_srun_;
  long long ranks_ = 0;
  int part_ranks_ = 0;
  int nodes_ = 0;
  int per_node_ = 0;
  std::vector<std::string> hosts_;
};

}  // namespace

std::optional<JobSize> launched_job(std::string_view command) {
  std::string plain{command};
  std::replace_if(
      plain.begin(), plain.end(),
      [](char c) { return c == '\t' || c == '\\' || c == '"' || c == '\''; }, ' ');
  std::vector<std::string> words = split(plain, ' ');
  std::erase(words, "");
  const auto launcher = std::find_if(words.begin(), words.end(), is_launcher);
  if (std::none_of(launcher, words.end(), is_benchmark)) return std::nullopt;
  LauncherOptions options{base_name(*launcher) == "srun"};
  // The benchmarks have options named -n and -N of their own.
  bool in_program = false;
  for (auto word = launcher + 1; word + 1 < words.end(); ++word) {
    if (*word == ":") options.end_part();
    const bool is_file_name = is_one_of(*(word - 1), {"-o", "-e", "-J", "--output", "--job-name"});
    in_program = *word != ":" && (in_program || (is_benchmark(*word) && !is_file_name));
    if (!in_program && word->starts_with('-')) options.read(*word, *(word + 1));
  }
  options.end_part();
  return options.job();
}

}  // namespace gradex::analyze
