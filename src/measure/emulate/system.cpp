#include "measure/emulate/system.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "topology/host/host.hpp"

namespace gradex::measure {

int checked(int result, std::string_view action) {
  if (result < 0) fail<Error>("cannot {}: {}", action, std::strerror(errno));
  return result;
}

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

bool write_file(const std::string& path, std::string_view text) {
  const FileDescriptor file{open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700)};
  return file.get() >= 0 && write(file.get(), text.data(), text.size()) == std::ssize(text);
}

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return access(name.c_str(), X_OK) == 0 ? name : "";
  for (const auto& folder :
       split(topology::environment("PATH").value_or("") + ":/usr/sbin:/sbin", ':')) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (!folder.empty() && access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

pid_t spawn(const std::vector<std::string>& argv, int output, int errors) {
  const pid_t child = checked(fork(), "start a process");
  if (child > 0) return child;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  std::vector<char*> arguments;
  arguments.reserve(argv.size() + 1);
  for (const auto& word : argv) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execv(arguments.front(), arguments.data());
  std::perror(arguments.front());
  _exit(127);
}

int exit_status_of(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

}  // namespace gradex::measure
