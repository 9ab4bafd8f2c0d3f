add_executable(cluster_test slurm_test.cpp)
target_link_libraries(cluster_test PRIVATE program_support GTest::gtest_main)
add_test(NAME cluster.Slurm COMMAND ${PROJECT_SOURCE_DIR}/scripts/slurm-cluster $<TARGET_FILE:cluster_test>)
set_tests_properties(cluster.Slurm PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
