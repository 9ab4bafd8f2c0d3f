gradex_module(workload COLD
  SOURCES buckets.cpp call_log.cpp catalogue.cpp footprint.cpp layout.cpp logistic.cpp model.cpp program.cpp
          stages.cpp stragglers.cpp teams.cpp workload.cpp
          architectures/convnets.cpp architectures/decoder.cpp architectures/layer_builder.cpp
          architectures/proxies.cpp architectures/transformers.cpp
          files/hf_config.cpp files/hf_families.cpp files/json_config.cpp files/tensor_list.cpp
  PUBLIC gradex_reduce gradex_schedule
  PRIVATE nlohmann_json::nlohmann_json)
