gradex_module(storage
  SOURCES buffer.cpp checkpoint.cpp thread_pool.cpp data_set.cpp data_loader.cpp folder.cpp folder_pages.cpp
          key_ranges.cpp listing.cpp request_groups.cpp store.cpp temporaries.cpp throttle.cpp
  PUBLIC gradex_machine Threads::Threads
  PRIVATE PkgConfig::xxhash)

if(GRADEX_S3)
  # libcurl signs a request with the payload header that S3 wants from 7.87 on.
  find_package(CURL 7.87 QUIET)
  find_package(pugixml QUIET)
endif()
if(GRADEX_S3 AND CURL_FOUND AND pugixml_FOUND)
  target_sources(gradex_storage PRIVATE s3/bucket.cpp s3/client.cpp s3/endpoint.cpp)
  target_link_libraries(gradex_storage PRIVATE CURL::libcurl pugixml::pugixml)
  target_compile_definitions(gradex_storage PUBLIC GRADEX_HAS_S3)
else()
  message(STATUS "gradex io will read folders only: object stores need libcurl 7.87 and pugixml")
endif()
