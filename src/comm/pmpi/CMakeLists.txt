add_library(gradex_pmpi_core STATIC call_stats.cpp launch_check.cpp preload.cpp)
target_link_libraries(gradex_pmpi_core PUBLIC gradex_workload gradex_runtime MPI::MPI_CXX ${CMAKE_DL_LIBS})

add_library(gradex_pmpi SHARED interposer.cpp next_symbol.cpp)
# Copies that call MPI by its PMPI_ names come first on the link line, so the originals go unused.
foreach(part gradex_pmpi_core gradex_runtime)
  set(renamed ${CMAKE_CURRENT_BINARY_DIR}/lib${part}_renamed.a)
  add_custom_command(OUTPUT ${renamed} DEPENDS ${part} rename_calls.cmake
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY} -DINPUT=$<TARGET_FILE:${part}>
            -DOUTPUT=${renamed} -P ${CMAKE_CURRENT_SOURCE_DIR}/rename_calls.cmake)
  target_sources(gradex_pmpi PRIVATE ${renamed})
  target_link_libraries(gradex_pmpi PRIVATE ${renamed})
endforeach()
target_link_libraries(gradex_pmpi PRIVATE gradex_pmpi_core)
# It lands in other people's programs, so it shows them nothing but MPI's own names.
target_link_options(gradex_pmpi PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gradex_pmpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
