gradex_module(COLD PUBLIC gradex_fabric gradex_host gradex_records Threads::Threads)
target_compile_definitions(gradex_emulate PRIVATE GRADEX_MPIEXEC="${MPIEXEC_EXECUTABLE}")
