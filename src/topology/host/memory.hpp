#pragma once

#include <cstddef>
#include <string>

namespace gradex::topology {

/// Returns the bytes that this job can still allocate on this host without swapping: the minimum of
/// what the kernel and each enclosing cgroup allow. Tests pass `root` to replace "/".
std::size_t available_memory(const std::string& root = "");

/// Returns the bytes that this process can still map under `ulimit -v`.
std::size_t available_address_space();

/// These return the current and the peak resident set size of this process, in bytes.
std::size_t resident_memory();
std::size_t peak_resident_memory();

/// Returns the free bytes in /dev/shm.
std::size_t available_shared_memory();

}  // namespace gradex::topology
