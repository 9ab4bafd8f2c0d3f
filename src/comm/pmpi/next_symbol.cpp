#include "next_symbol.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace gradex::comm {
namespace {

bool is_in_this_library(const void* address) {
  static const char anchor = 0;
  Dl_info here{};
  Dl_info there{};
  return dladdr(&anchor, &here) != 0 && dladdr(address, &there) != 0 &&
         here.dli_fbase == there.dli_fbase;
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        if (*library->dlpi_name != '\0')
          static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

}  // namespace

void* next_symbol(const char* name) {
  if (void* found = dlsym(RTLD_NEXT, name)) return found;
  // RTLD_NEXT misses Fortran bindings that came with a plug-in, such as a Python extension.
  for (const std::string& path : loaded_libraries()) {
    void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!library) continue;
    // The library that has it stays open, since the caller keeps the address.
    if (void* found = dlsym(library, name); found && !is_in_this_library(found)) return found;
    dlclose(library);
  }
  std::fprintf(stderr, "gradex: error: no MPI library defines %s\n", name);
  std::abort();
}

bool is_shadowed(const char* name) { return !is_in_this_library(dlsym(RTLD_DEFAULT, name)); }

}  // namespace gradex::comm
