#include "predict/simgrid/simgrid_input.hpp"

#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex::predict {
namespace {

/// Writes or reads the input. Both programs come from one build, so values are copied as raw bytes.
template <class Io, class Input>
void serialize(const Io& io, Input& input) {
  const auto each = [&](auto& list, const auto& visit) {
    std::size_t size = list.size();
    io(size);
    if constexpr (!std::is_const_v<Input>) list.resize(size);
    for (auto& item : list) visit(item);
  };
  each(input.fabric, io);
  io(input.link_slowness);
  io(input.bytes);
  io(input.segments);
  io(input.in_flight);
  each(input.endpoints, io);
  each(input.schedules, [&](auto& schedule) {
    io(schedule.blocks);
    each(schedule.lanes, [&](auto& lane) {
      each(lane.rounds, [&](auto& round) {
        io(round.repeat);
        io(round.window);
        each(round.transfers, io);
      });
    });
  });
}

}  // namespace

void SimGridInput::write(std::ostream& out) const {
  serialize(
      [&](const auto& value) { out.write(reinterpret_cast<const char*>(&value), sizeof value); },
      *this);
}

SimGridInput SimGridInput::read(std::istream& in) {
  SimGridInput input{};
  serialize(
      [&](auto& value) {
        if (!in.read(reinterpret_cast<char*>(&value), sizeof value))
          fail("do not run this program directly; use 'gradex predict --engine simgrid'");
      },
      input);
  return input;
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

double simgrid_time(const SimGridInput& input) {
  // The file is already unlinked, so nothing is left behind.
  std::FILE* const file = std::tmpfile();
  if (!file) fail<Error>("cannot make a temporary file for SimGrid");
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), fileno(file));
  std::ofstream out{path, std::ios::binary};
  input.write(out);
  out.close();
  std::FILE* const pipe =
      popen(fmt::format("{} {}", shell_quoted(simgrid_program()), path).c_str(), "r");
  double seconds = 0;
  const bool parsed = pipe != nullptr && std::fscanf(pipe, "%lf", &seconds) == 1;
  const bool succeeded = pipe != nullptr && pclose(pipe) == 0;
  std::fclose(file);
  if (!parsed || !succeeded) fail<Error>("the SimGrid simulation failed; see its message above");
  return seconds;
}

}  // namespace gradex::predict
