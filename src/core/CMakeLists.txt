gradex_module(core
  SOURCES delimited.cpp grid.cpp groups.cpp names.cpp text.cpp text_file.cpp toml_file.cpp
          units.cpp
  PUBLIC fmt::fmt
  PRIVATE Iconv::Iconv magic::magic tomlplusplus::tomlplusplus)
