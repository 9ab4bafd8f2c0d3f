gradex_module(core
  SOURCES groups.cpp names.cpp text.cpp units.cpp
  PUBLIC fmt::fmt)
