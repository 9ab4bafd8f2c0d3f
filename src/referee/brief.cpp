#include "referee/brief.hpp"

#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex {
namespace {

/// Writes or reads the input. Both programs come from one build, so values are copied as raw bytes.
template <class Io, class AnyBrief>
void transcribe(const Io& io, AnyBrief& brief) {
  const auto each = [&](auto& list, const auto& visit) {
    std::size_t size = list.size();
    io(size);
    if constexpr (!std::is_const_v<AnyBrief>) list.resize(size);
    for (auto& item : list) visit(item);
  };
  each(brief.fabric, io);
  io(brief.link_slowness);
  io(brief.bytes);
  io(brief.segments);
  io(brief.in_flight);
  each(brief.endpoints, io);
  each(brief.schedules, [&](auto& schedule) {
    io(schedule.blocks);
    each(schedule.lanes, [&](auto& lane) {
      each(lane.steps, [&](auto& step) {
        io(step.repeat);
        io(step.window);
        each(step.transfers, io);
      });
    });
  });
}

}  // namespace

void Brief::write(std::ostream& out) const {
  transcribe(
      [&](const auto& value) { out.write(reinterpret_cast<const char*>(&value), sizeof value); },
      *this);
}

Brief Brief::read(std::istream& in) {
  Brief brief{};
  transcribe(
      [&](auto& value) {
        if (!in.read(reinterpret_cast<char*>(&value), sizeof value))
          fail("do not run this program directly; use 'gradex predict --engine simgrid'");
      },
      brief);
  return brief;
}

std::string simgrid_program() {
  const char* path = std::getenv("PATH");
  std::vector<std::string> folders = split(path ? path : "", ':');
  folders.insert(folders.begin(), std::filesystem::read_symlink("/proc/self/exe").parent_path());
  for (const std::string& folder : folders) {
    if (std::string program = folder + "/gradex-simgrid"; access(program.c_str(), X_OK) == 0)
      return program;
  }
  fail("--engine simgrid needs the program gradex-simgrid; install libsimgrid-dev and build again");
}

double simgrid_time(const Brief& brief) {
  // The file is already unlinked, so nothing is left behind.
  std::FILE* const handover = std::tmpfile();
  if (!handover) fail<Error>("cannot make a temporary file for SimGrid");
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), fileno(handover));
  std::ofstream out{path, std::ios::binary};
  brief.write(out);
  out.close();
  std::FILE* const answer =
      popen(fmt::format("{} {}", shell_quoted(simgrid_program()), path).c_str(), "r");
  double seconds = 0;
  const bool answered = answer != nullptr && std::fscanf(answer, "%lf", &seconds) == 1;
  const bool ended_well = answer != nullptr && pclose(answer) == 0;
  std::fclose(handover);
  if (!answered || !ended_well) fail<Error>("the SimGrid simulation failed; see its message above");
  return seconds;
}

}  // namespace gradex
