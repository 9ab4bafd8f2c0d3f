# Everything needed to build and test gradex without root. See docs/install.md.
name: gradex
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - pkg-config
  - openmpi>=4.1
  - libhwloc>=2
  - libhwy>=1.0
  - fmt>=9
  - spdlog>=1.11
  - cli11>=2.1
  - nlohmann_json>=3.10
  - tomlplusplus>=3.3
  - eigen>=3.3
  - libmagic>=5.40
  - libiconv
  - yaml-cpp>=0.7
  - xxhash>=0.8
  - libcurl>=7.87
  - pugixml
  - benchmark
  - gtest
  - gmock
  - rapidcheck
  - jq
