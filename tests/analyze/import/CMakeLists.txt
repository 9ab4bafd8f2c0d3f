add_test(NAME imports.RealPrograms
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/real-programs $<TARGET_FILE:gradex_program>
                 ${PROJECT_SOURCE_DIR}/build/env-osu ${PROJECT_SOURCE_DIR}/build/env-imb)
# Their ranks spin, so they need the CPUs to themselves.
set_tests_properties(imports.RealPrograms PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77 RUN_SERIAL ON)
