// The revisions of this server's code.
#pragma once

#include "server/model/revisions.h"
#include "server/model/trace.h"

namespace fabscope {

const Revisions& CurrentRevisions();

// Rises with every revision, so it tells which of two servers is the later.
int32_t SumOfCurrentRevisions();

// Those that a new import depends on.
RevisionList RevisionsOfImport(const Profile& profile);

inline bool IsOutdated(const v1::Run& run) { return IsBehind(run.revisions(), CurrentRevisions()); }

}  // namespace fabscope
