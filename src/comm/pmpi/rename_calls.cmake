# Copies the archive INPUT to OUTPUT, with each call of MPI_Name turned into one of PMPI_Name.
execute_process(COMMAND ${NM} --undefined-only ${INPUT} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " MPI_[A-Z][a-z_][a-z_0-9]*" calls "${symbols}")
list(REMOVE_DUPLICATES calls)
list(TRANSFORM calls REPLACE "^ (.+)" "--redefine-sym=\\1=P\\1")
execute_process(COMMAND ${OBJCOPY} ${calls} ${INPUT} ${OUTPUT} COMMAND_ERROR_IS_FATAL ANY)
