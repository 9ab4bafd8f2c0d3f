#pragma once

#include <span>
#include <string>

#include "topology/fabric/fabric.hpp"

namespace gradex::topology {

/// One plane as an SVG document, with failures in red. Endpoints that share a number from 0 in
/// `job_of_endpoint` share a colour. Large fabrics lose detail, and the caption says which.
std::string fabric_svg(const Fabric& fabric, std::span<const int> job_of_endpoint = {});
/// The same with each cable coloured by its load, from 0 to 1.
std::string fabric_load_svg(const Fabric& fabric, std::span<const double> load_of_cable);

}  // namespace gradex::topology
