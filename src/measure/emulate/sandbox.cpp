#include "measure/emulate/sandbox.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "core/errors.hpp"
#include "measure/emulate/system.hpp"

namespace gradex::measure {
namespace {

constexpr int bad_input_status = 2;

/// These signals stay blocked and are read with sigwait, so none is lost just before a wait.
sigset_t awaited_signals(bool with_children) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1}) sigaddset(&signals, signal);
  if (with_children) sigaddset(&signals, SIGCHLD);
  return signals;
}

int wait_for(pid_t child, const std::function<void(int)>& on_signal) {
  const sigset_t signals = awaited_signals(true);
  while (true) {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == child) return exit_status_of(status);
    }
    const int signal = sigwaitinfo(&signals, nullptr);
    if (signal > 0 && signal != SIGCHLD) on_signal(signal);
  }
}

/// Runs `body` in a child that dies with this process. An exception's text is written to `errors`.
int in_child(int errors, const std::function<int()>& body) {
  const pid_t child = checked(fork(), "start a process");
  if (child > 0) return wait_for(child, [child](int signal) { kill(child, signal); });
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    _exit(body());
  } catch (const std::exception& error) {
    const bool written = write(errors, error.what(), std::strlen(error.what())) > 0;
    _exit(written && dynamic_cast<const InputError*>(&error) ? bad_input_status : 1);
  }
}

void enter_namespaces() {
  const std::string user = fmt::format("0 {} 1", geteuid());
  const std::string group = fmt::format("0 {} 1", getegid());
  if (unshare(CLONE_NEWUSER) != 0 || !write_file("/proc/self/setgroups", "deny") ||
      !write_file("/proc/self/uid_map", user) || !write_file("/proc/self/gid_map", group) ||
      unshare(CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWPID) != 0 ||
      mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0) {
    fail<Error>(
        "emulate needs user namespaces, which this system forbids ({}). An administrator can allow "
        "them with sysctl: user.max_user_namespaces above 0, and where they exist, "
        "kernel.unprivileged_userns_clone=1 and kernel.apparmor_restrict_unprivileged_userns=0. In "
        "Docker, add --security-opt seccomp=unconfined --security-opt apparmor=unconfined",
        std::strerror(errno));
  }
  // Changing credentials can clear the parent-death signal, so set it again.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/// Blocks the awaited signals and owns the temporary folder while the sandbox exists.
class SandboxSetup {
 public:
  SandboxSetup() {
    const sigset_t signals = awaited_signals(true);
    sigprocmask(SIG_BLOCK, &signals, &earlier_mask_);
    std::signal(SIGCHLD, SIG_DFL);
    if (!mkdtemp(folder_.data())) checked(-1, "create a folder in /tmp");
  }
  SandboxSetup(const SandboxSetup&) = delete;
  SandboxSetup& operator=(const SandboxSetup&) = delete;
  ~SandboxSetup() {
    rmdir(folder_.c_str());
    sigprocmask(SIG_SETMASK, &earlier_mask_, nullptr);
  }

  const std::string& folder() const { return folder_; }

 private:
  // TMPDIR is not used, because it may contain spaces, at which the launcher would split the path.
  std::string folder_ = "/tmp/gradex-emulate-XXXXXX";
  sigset_t earlier_mask_{};
};

}  // namespace

int run_sandboxed(const std::function<int(const std::string&)>& body) {
  const SandboxSetup setup;
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK), "make a pipe");
  const FileDescriptor errors_in{ends[0]};
  const FileDescriptor errors_out{ends[1]};

  // Only the children of a process enter its new PID namespace, so a second fork is needed.
  const int status = in_child(errors_out.get(), [&] {
    // In a new session, Ctrl-C arrives only once, forwarded by the outermost process.
    setsid();
    enter_namespaces();
    return in_child(errors_out.get(), [&] {
      checked(mount("tmpfs", setup.folder().c_str(), "tmpfs", 0, "mode=700"), "mount a tmpfs");
      // Failure is ignored: containers may forbid this mount, and it only affects `ps` inside.
      mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr);
      return body(setup.folder());
    });
  });

  std::string message(4096, '\0');
  message.resize(std::max<ssize_t>(0, read(errors_in.get(), message.data(), message.size())));
  if (message.empty()) return status;
  if (status == bad_input_status) throw InputError{message};
  throw Error{message};
}

void stop_if_signalled() {
  const sigset_t signals = awaited_signals(false);
  const timespec at_once{};
  if (sigtimedwait(&signals, nullptr, &at_once) > 0)
    fail<Error>("interrupted before the run began");
}

int supervise(pid_t child) {
  return wait_for(child, [child](int signal) {
    // Stop the launcher, or it would print errors and kill the ranks before they save results.
    kill(child, SIGSTOP);
    // Sent by PID 1 of a namespace, this reaches only the other processes of that namespace.
    if (getpid() == 1) kill(-1, signal == SIGHUP ? SIGTERM : signal);
    std::this_thread::sleep_for(std::chrono::milliseconds{800});
    fail<Error>("interrupted; finished rows are kept");
  });
}

}  // namespace gradex::measure
