add_library(gradex_pmpi SHARED interposer.cpp takeovers.cpp tally.cpp)
target_link_libraries(gradex_pmpi PRIVATE gradex_workload gradex_runtime MPI::MPI_CXX ${CMAKE_DL_LIBS})
# It lands in other people's programs, so it shows them nothing but MPI's own names.
target_link_options(gradex_pmpi PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gradex_pmpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
