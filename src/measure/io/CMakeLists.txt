gradex_module(EXCEPT ^storage/s3/ PUBLIC gradex_step PRIVATE PkgConfig::xxhash)

if(GRADEX_S3)
  # libcurl signs a request with the payload header that S3 wants from 7.87 on.
  find_package(CURL 7.87 QUIET)
  find_package(pugixml QUIET)
endif()
if(GRADEX_S3 AND CURL_FOUND AND pugixml_FOUND)
  target_sources(gradex_io PRIVATE storage/s3/bucket.cpp storage/s3/client.cpp storage/s3/endpoint.cpp)
  target_link_libraries(gradex_io PRIVATE CURL::libcurl pugixml::pugixml)
  target_compile_definitions(gradex_io PUBLIC GRADEX_HAS_S3)
else()
  message(STATUS "gradex io will read folders only: object stores need libcurl 7.87 and pugixml")
endif()
