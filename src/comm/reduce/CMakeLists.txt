gradex_module(PUBLIC gradex_core PRIVATE PkgConfig::highway)

# Highway includes this file again for each instruction set.
set_source_files_properties(kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Unoptimised, each vector operation is a call, and debug and sanitizer runs would crawl.
if(NOT CMAKE_BUILD_TYPE MATCHES Rel)
  set_source_files_properties(kernels.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()
