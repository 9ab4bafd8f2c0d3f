#include "support/process.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <thread>

namespace gradex::test {

Process::Process(const std::string& command) : id_{fork()} {
  if (id_ < 0) throw std::runtime_error{"cannot fork"};
  if (id_ > 0) return;
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(creat(streams_.path("out").c_str(), 0600), STDOUT_FILENO);
  dup2(creat(streams_.path("err").c_str(), 0600), STDERR_FILENO);
  execlp("bash", "bash", "-c", command.c_str(), nullptr);
  _exit(127);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGTERM);
  waitpid(id_, nullptr, 0);
}

Outcome Process::wait() {
  int status = 0;
  waitpid(id_, &status, 0);
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          contents_of(streams_.path("out")), contents_of(streams_.path("err"))};
}

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return false;
}

}  // namespace gradex::test
