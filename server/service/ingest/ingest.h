#pragma once

#include "server/model/trace.h"
#include "server/service/call.h"
#include "server/store/publish.h"
#include "server/store/uploads.h"

namespace fabscope {

struct Ingested {
  Profile profile;
  ImportOutcome outcome;
};

enum class Pieces : bool { kAllStored, kStillArriving };

// Makes a durable import of an upload's files, which no run points at yet.
absl::StatusOr<Ingested> Ingest(const Call& call, const StoredUpload& upload,
                                Pieces pieces = Pieces::kAllStored);

// The same, without waiting for one of the slots for imports.
absl::StatusOr<Ingested> IngestOutOfTurn(const Call& call, const StoredUpload& upload,
                                         Pieces pieces = Pieces::kAllStored);

}  // namespace fabscope
