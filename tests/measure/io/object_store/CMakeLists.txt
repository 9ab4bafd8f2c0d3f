add_executable(object_store_test real_server_test.cpp stand_in_test.cpp)
target_link_libraries(object_store_test PRIVATE program_support gradex_io GTest::gtest_main)
add_test(NAME object_store.SeaweedFS
         COMMAND ${PROJECT_SOURCE_DIR}/scripts/object-store $<TARGET_FILE:object_store_test> --gtest_filter=RealServer.*)
add_test(NAME object_store.StandIn COMMAND object_store_test --gtest_filter=StandIn.*)
set_tests_properties(object_store.SeaweedFS object_store.StandIn PROPERTIES
  TIMEOUT 300 SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "\\[  PASSED  \\] 0 tests")
