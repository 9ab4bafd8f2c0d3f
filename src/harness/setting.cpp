#include "harness/setting.hpp"

#include <fmt/format.h>

#include <set>

#include "core/text.hpp"
#include "machine/host.hpp"
#include "machine/launcher.hpp"
#include "reduce/kernels.hpp"
#include "results/table.hpp"
#include "runtime/session.hpp"

namespace gradex {
namespace {

/// The settings that choose the library's algorithms and transports. Others may hold job keys.
Record library_settings() {
  Record settings = Record::object();
  for (const char* prefix :
       {"OMPI_MCA_coll", "OMPI_MCA_btl", "OMPI_MCA_pml", "OMPI_MCA_mtl", "OMPI_MCA_mpi_yield",
        "MPIR_CVAR_ALL", "UCX_TLS", "FI_PROVIDER", "LD_PRELOAD"}) {
    for (const auto& [name, value] : environment_with(prefix)) settings[name] = value;
  }
  return settings;
}

Record distinct(const std::vector<std::string>& values) {
  Record list = Record::array();
  std::set<std::string> seen;
  for (const auto& value : values) {
    if (seen.insert(value).second) list.push_back(value);
  }
  return list;
}

std::string joined(const Record& list) {
  return list_of(list.get<std::vector<std::string>>(), "and");
}

Record slurm_job() {
  Record job = Record::object();
  for (const auto& [key, variable] : {std::pair{"job_id", "SLURM_JOB_ID"},
                                      {"cluster", "SLURM_CLUSTER_NAME"},
                                      {"partition", "SLURM_JOB_PARTITION"},
                                      {"nodes", "SLURM_JOB_NODELIST"}}) {
    if (const auto value = environment(variable)) job[key] = *value;
  }
  return job;
}

Record describe_setting(Job& job, const Topology& topology) {
  const World& world = job.world();
  const std::vector<std::string> hosts = world.gather(host_name());
  const std::vector<CpuList> cpus = world.gather_cpus();
  const std::vector<std::string> switches = world.gather(slurm_leaf_switch());
  const Record cpu_models = distinct(world.gather(topology.cpu_model()));
  const Record instruction_sets = distinct(world.gather(instruction_set()));
  if (!job.writes_output()) return {};

  Record bindings = Record::array();
  std::set<std::pair<int, int>> cpus_in_use;
  for (int rank = 0; rank < world.size(); ++rank) {
    bindings.push_back({{"rank", rank}, {"host", hosts[rank]}, {"cpus", cpus[rank]}});
    if (!switches[rank].empty()) bindings.back()["switch"] = switches[rank];
    for (const int cpu : cpus[rank]) cpus_in_use.emplace(world.machines().group_of(rank), cpu);
  }
  Record setting = run_record(job.options().command_line);
  setting.update({{"mpi_library", Session::library()},
                  {"mpi_settings", library_settings()},
                  {"mpi_yields", library_yields()},
                  {"ranks", world.size()},
                  {"nodes", world.nodes().count()},
                  {"hosts", distinct(hosts)},
                  {"cpus", cpus_in_use.size()},
                  {"cpu_models", cpu_models},
                  {"instruction_sets", instruction_sets},
                  {"cache_bytes", topology.largest_cache_bytes()},
                  {"bindings", bindings},
                  {"oversubscribed", world.oversubscribed()},
                  {"waiting", waiting_names[world.waiter().mode()]},
                  {"flags", job.options().flags}});
  if (!switches.front().empty()) setting["switches"] = distinct(switches);
  if (const Record slurm = slurm_job(); !slurm.empty()) setting["slurm"] = slurm;
  if (const SelectionTable* table = world.tuning()) {
    setting["tuning"] = {{"file", table->name()},
                         {"rules", table->rules_for(world.size(), world.nodes().count())}};
  }
  if (const auto& emulation = job.options().emulation) {
    setting.update({{"command", emulation->command_line}, {"emulation", emulation->record()}});
  }
  return setting;
}

std::string setting_text(const Record& setting) {
  const auto count = [&](const char* key, const char* noun) {
    return counted(setting.at(key).get<int>(), noun);
  };
  const auto library = setting.at("mpi_library").get<std::string>();
  std::string text = wrap_text(
      fmt::format("{} on {}, using {} ({}, {}); {}.", count("ranks", "rank"),
                  count("nodes", "node"), count("cpus", "CPU"), joined(setting.at("cpu_models")),
                  joined(setting.at("instruction_sets")), library),
      page_width);
  if (setting.contains("slurm")) {
    const Record& slurm = setting.at("slurm");
    text += wrap_text(
        fmt::format(
            "Slurm job {} on {}{}.", slurm.value("job_id", "?"), slurm.value("nodes", "?"),
            setting.contains("switches") ? ", under " + joined(setting.at("switches")) : ""),
        page_width);
  }
  if (setting.contains("tuning")) {
    const Record& tuning = setting.at("tuning");
    text += wrap_text(fmt::format("auto has {} for these ranks and nodes from {}.",
                                  counted(std::ssize(tuning.at("rules")), "rule"),
                                  tuning.at("file").get<std::string>()),
                      page_width);
  }
  if (setting.at("ranks") == 1) {
    text += "One rank exchanges nothing. Start several, as in 'mpirun -n 4 gradex ...'.\n";
  }
  if (setting.at("oversubscribed").get<bool>() && !setting.contains("emulation")) {
    text += "Oversubscribed: ranks take turns on CPUs, so times include waiting for a turn.\n";
    if (!setting.at("mpi_yields").get<bool>()) {
      text += library.starts_with("Open MPI")
                  ? "Open MPI spins meanwhile, which is unfair to 'mpi': add --mca "
                    "mpi_yield_when_idle 1.\n"
                  : "The MPI library may spin meanwhile, which is unfair to 'mpi'.\n";
    }
  }
  return text;
}

}  // namespace

void publish_setting(Job& job, const Placing& placing, const Record& method,
                     std::string_view method_text) {
  Record setting = describe_setting(job, placing.topology);
  job.publish([&](Output& output) {
    setting.update(method);
    placing.describe(setting);
    output.begin(setting);
    output.text(setting_text(setting) + placing.text() + std::string{method_text});
  });
}

}  // namespace gradex
