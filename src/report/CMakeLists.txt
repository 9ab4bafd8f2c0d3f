gradex_module(report COLD
  SOURCES decision_section.cpp html.cpp network_sections.cpp page.cpp dispatch_section.cpp plot.cpp storage_section.cpp time_sections.cpp
  PUBLIC gradex_results
  PRIVATE gradex_collectives gradex_fabric)
