#pragma once

#include <map>
#include <set>

#include "predict/calibrate/calibration.hpp"
#include "records/result_file.hpp"

namespace gradex::predict {

struct ObservationOptions {
  /// The schedule that a library is taken to follow, where its rows do not say.
  const comm::Algorithm* library_schedule = nullptr;
  bool allow_oversubscribed = false;
};

/// The rows of some result files that the simulator can reproduce.
struct Observations {
  std::vector<Observation> usable;
  std::map<std::string, int> left_out;  ///< Rows by reason, such as "through shared memory".
  bool oversubscribed = false;
  std::set<std::string> buffer_locations;  ///< Those that the usable rows state.
};

Observations observations_in(std::span<const records::ResultFile> files,
                             const ObservationOptions& options);

}  // namespace gradex::predict
