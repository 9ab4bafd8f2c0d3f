// Every record that a release wrote reads into its struct, and is written again with no key lost.
#include <filesystem>
#include <map>

#include "records/analysis_records.hpp"
#include "records/catalogue_records.hpp"
#include "records/decision_records.hpp"
#include "records/dispatch_result.hpp"
#include "records/io_result.hpp"
#include "records/probe_result.hpp"
#include "records/result.hpp"
#include "records/result_file.hpp"
#include "records/step_result.hpp"
#include "records/topology_records.hpp"
#include "records/training_result.hpp"
#include "support/checks.hpp"
#include "support/output.hpp"

namespace gradex::test {
namespace {

template <class... Structs>
records::Record through_its_struct(const records::Record& record) {
  records::Record again;
  ((again = record.is<Structs>() ? records::Record{record.as<Structs>()} : again), ...);
  return again;
}

void expect_same_values(const records::Record& released, const records::Record& again) {
  const Json values = again.json().flatten();
  const Json wanted = released.json().flatten();
  for (const auto& entry : wanted.items()) {
    const Json value = values.value(entry.key(), Json{});
    SCOPED_TRACE(released.place() + " " + entry.key());
    if (entry.value().is_number() && value.is_number()) {
      // A figure that is derived from rounded ones, such as a difference of times, may move a
      // little.
      const double scale =
          std::max(std::abs(entry.value().get<double>()), wanted.value("/step_us", 0.0));
      EXPECT_NEAR(value, entry.value(), 1e-5 * scale);
    } else {
      EXPECT_EQ(value, entry.value());
    }
  }
}

TEST(ReleasedRecords, KeepEveryKeyAndValueThroughTheirStructs) {
  std::map<std::string, int> types;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator{GRADEX_SOURCE_DIR "/tests/compat"}) {
    if (entry.path().extension() != ".jsonl") continue;
    const records::ResultFile file = records::ResultFile::read(entry.path());
    for (const records::Record& record : file.runs.at(0).records) {
      ++types[record.type()];
      expect_same_values(
          record, through_its_struct<
                      records::RunRecord, records::EndRecord, records::Result, records::StepResult,
                      records::BestBucket, records::TrainingResult, records::ProbeResult,
                      records::DiagnosisRecord, records::FindingRecord, records::IoResult,
                      records::ListingResult, records::CheckpointResult, records::DatasetRecord,
                      records::DispatchResult, records::Candidate, records::VerdictRecord,
                      records::LoadsRecord, records::MissRecord, records::AcceptanceRecord,
                      records::SelectionRecord, records::FitPoint, records::CalibrationRecord,
                      records::FabricRecord, records::RouteRecord, records::JobRecord,
                      records::AllocationRecord, records::JobMixesRecord, records::PlacementRecord,
                      records::AlgorithmRecord, records::ScheduleRecord, records::CheckRecord,
                      records::ModelRecord, records::TensorRecord, records::MemoryRecord>(record));
    }
  }
  EXPECT_GE(types.size(), 34U);
}

}  // namespace
}  // namespace gradex::test
