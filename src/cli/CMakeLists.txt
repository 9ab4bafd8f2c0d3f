file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /main.cpp$)
gradex_module(cli COLD
  SOURCES ${sources}
  PUBLIC gradex_imports gradex_referee gradex_report gradex_fabric gradex_harness gradex_results gradex_tuning gradex_verify
  PRIVATE CLI11::CLI11 spdlog::spdlog)
target_compile_definitions(gradex_cli PRIVATE GRADEX_VERSION="${PROJECT_VERSION}")

add_executable(gradex_program main.cpp)
target_link_libraries(gradex_program PRIVATE gradex_cli)
set_target_properties(gradex_program PROPERTIES OUTPUT_NAME gradex)
