gradex_module(reduce
  SOURCES data_type.cpp kernels.cpp
  PUBLIC gradex_core
  PRIVATE PkgConfig::highway)
