gradex_module(COLD EXCEPT ^main.cpp PUBLIC gradex_simulator)

# SimGrid exports MPI's names, so it needs a program of its own.
find_library(SIMGRID_LIBRARY simgrid)
find_path(SIMGRID_INCLUDE_DIR simgrid/kernel/resource/NetworkModelIntf.hpp) # Later releases lack it.
if(SIMGRID_LIBRARY AND SIMGRID_INCLUDE_DIR AND NOT GRADEX_SANITIZE AND NOT DEFINED ENV{CONDA_PREFIX})
  add_executable(gradex-simgrid main.cpp)
  target_include_directories(gradex-simgrid SYSTEM PRIVATE ${SIMGRID_INCLUDE_DIR})
  target_link_libraries(gradex-simgrid PRIVATE gradex_simgrid ${SIMGRID_LIBRARY})
  install(TARGETS gradex-simgrid)
endif()
