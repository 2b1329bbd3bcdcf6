// The way in to this folder: from the files of a run to its profile and spans.
#pragma once

#include <absl/status/statusor.h>

#include "fabscope/v1/upload.pb.h"
#include "server/model/files.h"
#include "server/model/limits.h"
#include "server/model/revisions.h"
#include "server/model/trace.h"

namespace fabscope {

v1::ListSignaturesResponse ListFileSignatures();

// Of every family, and of those that an import depends on. Both may have kUnreadFamily.
Revisions FamilyRevisions();
Revisions FamilyRevisionsOf(const Profile& profile);

// Says which of the offered files are worth sending.
v1::PlanUploadResponse PlanFiles(const v1::PlanUploadRequest& request);

// Reads the files in one pass each, handing spans to `sink` as it goes. Damage is counted in the
// profile's diagnostics; an error means that nothing should be kept. The profile's files are in the
// order of `source`, and lack their digests.
absl::StatusOr<Profile> ImportFiles(FileSource& source, SpanSink& sink, const Limits& limits,
                                    const v1::ArrayOptions& options = {});

}  // namespace fabscope
