gradex_module(core
  SOURCES grid.cpp groups.cpp names.cpp text.cpp units.cpp
          text_file.cpp
  PUBLIC fmt::fmt)
