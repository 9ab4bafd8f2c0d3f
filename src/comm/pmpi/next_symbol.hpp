#pragma once

namespace gradex::comm {

/// Returns the function that a call of `name` would reach without this library: a later profiler's,
/// or else MPI's own. Ends the process if there is none, as the dynamic linker would.
void* next_symbol(const char* name);

/// Whether the program or an earlier library defines `name` too, and so gets its calls first.
bool is_shadowed(const char* name);

}  // namespace gradex::comm

#define GRADEX_NEXT(name) reinterpret_cast<decltype(&(name))>(gradex::comm::next_symbol(#name))
