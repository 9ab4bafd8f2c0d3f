#pragma once

#include <cstddef>
#include <string>

namespace gradex {

/// Bytes that the processes of this job can still take on this host without swapping: the least of
/// what the kernel and every enclosing cgroup allow. `root` stands in for / in tests.
std::size_t available_memory(const std::string& root = "");

/// Bytes that this process may still map under `ulimit -v`.
std::size_t available_address_space();

/// Bytes that this process has in memory now.
std::size_t resident_memory();
/// The most that it has had.
std::size_t peak_resident_memory();

/// Free bytes in /dev/shm.
std::size_t available_shared_memory();

}  // namespace gradex
