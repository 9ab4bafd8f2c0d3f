#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

namespace gradex::measure {

/// Runs `body` as PID 1 of new user, PID, mount, network, IPC and UTS namespaces, and returns its
/// exit status. `folder` is an empty tmpfs that is visible only inside.
///
/// The kernel removes every process and link inside when `body` ends, and `body` is killed if the
/// caller dies. Exceptions from `body` are rethrown here. The caller must be single-threaded.
int run_sandboxed(const std::function<int(const std::string& folder)>& body);

/// Throws if a termination signal is pending. Call it only inside the sandbox.
void stop_if_signalled();

/// Waits for `child` inside the sandbox, and returns its exit status. On a signal, it forwards the
/// signal to every process inside, gives them a moment to save their results, and throws.
int supervise(pid_t child);

}  // namespace gradex::measure
