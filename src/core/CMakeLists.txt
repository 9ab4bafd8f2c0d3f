gradex_module(core
  SOURCES groups.cpp names.cpp text.cpp units.cpp
          text_file.cpp
  PUBLIC fmt::fmt)
