gradex_module(PUBLIC gradex_core PRIVATE PkgConfig::yaml_cpp)
