gradex_module(PUBLIC fmt::fmt PRIVATE Iconv::Iconv magic::magic tomlplusplus::tomlplusplus)
