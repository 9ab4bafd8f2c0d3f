file(GLOB sources CONFIGURE_DEPENDS *.cpp phases/*.cpp)
gradex_module(collectives SOURCES ${sources} PUBLIC gradex_reduce gradex_schedule)
