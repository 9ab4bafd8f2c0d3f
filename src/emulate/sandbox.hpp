#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

namespace gradex {

/// Runs `body` as the first process of new user, process, mount, network and host-name namespaces,
/// and returns its exit status. `folder` is an empty file system that only it can see.
///
/// The kernel ends every process and link inside when `body` ends, however that happens, and `body`
/// ends when the caller does. What `body` throws is thrown again here. The caller has one thread.
int run_sandboxed(const std::function<int(const std::string& folder)>& body);

/// Inside the sandbox: throws if a signal has asked it to stop.
void stop_if_signalled();

/// Inside the sandbox: waits for `child` and returns its exit status. A signal is passed to every
/// process inside, which get a moment to save their results before this throws.
int supervise(pid_t child);

}  // namespace gradex
