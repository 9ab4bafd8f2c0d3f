#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "model/step_graph.hpp"

namespace gradex {

/// What `gradex` hands to `gradex-simgrid`: the schedules as they are stored.
struct Brief {
  std::string fabric;
  double link_slowness;
  double bytes;
  int segments;
  int in_flight;
  std::vector<int> endpoints;
  std::vector<Schedule> schedules;

  void write(std::ostream& out) const;
  static Brief read(std::istream& in);
};

/// Seconds, from the program beside this one or on PATH.
double simgrid_time(const Brief& brief);
/// Refuses if there is no such program.
std::string simgrid_program();

}  // namespace gradex
