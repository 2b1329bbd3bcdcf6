// Changing the catalog. Each change is one transaction, made after the bulk that it points at is
// durable, so a run is seen whole or not at all.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fabscope/v1/upload.pb.h"
#include "server/store/runs.h"

namespace fabscope {

// What an import adds to the catalog.
struct ImportOutcome {
  // Its import id, status, platform, target, counts, revisions and binary id.
  v1::Run run;
  // Equal only if one measurement is uploaded twice. Empty if two could give the same files.
  std::string measurement_id;
  std::vector<v1::Metric> metrics;
};

struct NewRun {
  std::string project;
  // With its run id and test filled in.
  v1::RunSpec spec;
  // Equal for two uploads of the same files and details.
  std::string fingerprint;
  int64_t upload = 0;
};

// True if the run is new, and false if it was there with the same fingerprint.
absl::StatusOr<bool> PublishRun(Database& database, const NewRun& run,
                                const ImportOutcome& outcome);

// Says what to do if the run has got another import since it was looked up.
enum class Replaces : bool { kAnyImport, kOnlyTheImportSeen };

absl::Status ReplaceImport(Database& database, const StoredRun& run, ImportOutcome outcome,
                           Replaces replaces);

}  // namespace fabscope
