#include "topology/host/memory.hpp"

#include <sys/resource.h>
#include <sys/statvfs.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include "core/text.hpp"
#include "core/units.hpp"

namespace gradex::topology {
namespace {

constexpr std::size_t unlimited = SIZE_MAX;

/// Returns the number on the first line that starts with `key` and continues with a number.
std::optional<std::size_t> number_in(const std::string& path, std::string_view key = "") {
  std::ifstream file{path};
  for (std::string line; std::getline(file, line);) {
    std::size_t number = 0;
    if (line.starts_with(key) && std::istringstream{line.substr(key.size())} >> number) {
      return number;
    }
  }
  return std::nullopt;
}

std::size_t remaining(std::size_t limit, std::size_t used) { return limit - std::min(limit, used); }

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;
};
constexpr CgroupFiles version_1{"/sys/fs/cgroup/memory", "/memory.limit_in_bytes",
                                "/memory.usage_in_bytes", "total_inactive_file "};
constexpr CgroupFiles version_2{"/sys/fs/cgroup", "/memory.max", "/memory.current",
                                "inactive_file "};

std::size_t room_in_cgroup(const std::string& root, const CgroupFiles& files,
                           std::filesystem::path group) {
  std::size_t room = unlimited;
  for (;; group = group.parent_path()) {
    const std::string folder = root + files.mount + group.string();
    if (const auto limit = number_in(folder + files.limit)) {
      const std::size_t cache = number_in(folder + "/memory.stat", files.reclaimable).value_or(0);
      const std::size_t used = remaining(number_in(folder + files.usage).value_or(0), cache);
      room = std::min(room, remaining(*limit, used));
    }
    if (!group.has_relative_path()) return room;
  }
}

}  // namespace

std::size_t available_memory(const std::string& root) {
  const auto kib = number_in(root + "/proc/meminfo", "MemAvailable:");
  std::size_t room = kib ? *kib * KiB : unlimited;
  std::ifstream memberships{root + "/proc/self/cgroup"};
  for (std::string line; std::getline(memberships, line);) {
    const auto fields = split(line, ':');
    if (fields.size() != 3) continue;
    if (fields[1].empty()) room = std::min(room, room_in_cgroup(root, version_2, fields[2]));
    if (fields[1] == "memory") room = std::min(room, room_in_cgroup(root, version_1, fields[2]));
  }
  return room;
}

std::size_t available_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return remaining(limit.rlim_cur, number_in("/proc/self/status", "VmSize:").value_or(0) * KiB);
}

std::size_t resident_memory() { return number_in("/proc/self/status", "VmRSS:").value_or(0) * KiB; }

std::size_t peak_resident_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

std::size_t available_shared_memory() {
  struct statvfs status {};
  if (statvfs("/dev/shm", &status) != 0) return 0;
  // A tmpfs mounted with size=0 has no limit of its own.
  return status.f_blocks == 0 ? unlimited : status.f_bavail * status.f_frsize;
}

}  // namespace gradex::topology
