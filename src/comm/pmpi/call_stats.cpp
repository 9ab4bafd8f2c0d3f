#include "call_stats.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "topology/host/host.hpp"

namespace gradex::comm {
namespace {

constexpr std::size_t most_logged_calls = 1'000'000;

}  // namespace

void say(const std::string& message) {
  std::fputs(fmt::format("gradex: {}\n", message).c_str(), stderr);
}

bool is_switched_on(const char* variable) {
  const std::string value = topology::environment(variable).value_or("");
  return !value.empty() && value != "0";
}

CallStats::CallStats(bool is_first_rank)
    : speaks_{is_first_rank}, reports_{speaks_ && is_switched_on("GRADEX_PMPI_REPORT")} {
  const std::string path = speaks_ ? topology::environment("GRADEX_PMPI_LOG").value_or("") : "";
  if (path.empty()) return;
  // The file is created now to report a bad path early, and removed so that a killed program leaves
  // no stub.
  if (std::FILE* file = std::fopen(path.c_str(), "wxe")) {
    std::fclose(file);
    log_path_ = std::filesystem::absolute(path);
    std::remove(log_path_.c_str());
  } else {
    say(fmt::format("warning: cannot create '{}': {}; nothing is logged", path,
                    std::strerror(errno)));
  }
}

void CallStats::log(workload::LoggedCall call) {
  if (log_path_.empty()) return;
  const std::scoped_lock lock{mutex_};
  if (calls_.size() < most_logged_calls) calls_.push_back(call);
}

void CallStats::conclude() {
  if (reports_)
    say(fmt::format("rank 0's MPI_Allreduce: {} through gradex, {} to the library", ours_.load(),
                    theirs_.load()));
  if (log_path_.empty()) return;
  say(fmt::format("logged {} of {} as one step",
                  counted(static_cast<long long>(one_period(calls_).count), "call"),
                  calls_.size()));
  std::FILE* file = std::fopen(log_path_.c_str(), "wxe");
  const bool written =
      file != nullptr && std::fputs(workload::call_log_text(calls_).c_str(), file) >= 0;
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    say(fmt::format("warning: cannot write GRADEX_PMPI_LOG: {}", std::strerror(errno)));
    if (file != nullptr) std::remove(log_path_.c_str());
  }
  log_path_.clear();
}

void CallStats::warn_of_gpu() {
  if (!speaks_) return;
  std::call_once(warned_, say,
                 "warning: a GPU driver is loaded, so sums stay with the library; set "
                 "GRADEX_PMPI_HOST_BUFFERS=1 if all are in host memory");
}

void CallStats::warn_if_untuned(const World& world) const {
  const SelectionTable* table = world.tuning();
  if (!speaks_ || table == nullptr ||
      !table->rules_for(world.size(), world.nodes().count()).empty())
    return;
  say(fmt::format("warning: {} has no rule for {} on {}", table->name(),
                  counted(world.size(), "rank"), counted(world.nodes().count(), "node")));
}

void CallStats::warn(std::string_view message) const {
  if (speaks_) say(fmt::format("warning: {}", message));
}

void CallStats::complain(const std::exception& error) const {
  // All ranks have the same complaint about input.
  if (speaks_ || !dynamic_cast<const InputError*>(&error))
    say(fmt::format("error: {}", error.what()));
}

}  // namespace gradex::comm
