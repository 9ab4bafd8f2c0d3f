#pragma once

#include "core/errors.hpp"
#include "predict/calibrate/observations.hpp"
#include "records/analysis_records.hpp"

namespace gradex {

struct CalibrateOptions {
  ObservationOptions rows;
  Mapping mapping = Mapping::aware;
  std::optional<Routing> routing;  ///< By default, the one that fits better.
  Warn warn;
};

struct CalibrationReport {
  CalibrationRecord calibration;  ///< It holds the text of the machine file.
  std::vector<FitPoint> points;
  std::string text;  ///< The machine file, its errors and any warnings, for printing.
};

/// Fits a machine file to results that were measured on `fabric`.
CalibrationReport calibrate_machine(std::span<const ResultFile> files, const Fabric& fabric,
                                    const CalibrateOptions& options);

}  // namespace gradex
