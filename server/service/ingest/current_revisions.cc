#include "server/service/ingest/current_revisions.h"

#include "server/import/importer.h"

namespace fabscope {
namespace {

// What the families share: choosing files, fitting clocks, the whole-run tables and the metrics.
// Raise it with every change there that gives other stored results for the same files.
constexpr int32_t kCoreRevision = 2;
constexpr const char* kCoreFamily = "core";

}  // namespace

const Revisions& CurrentRevisions() {
  static const Revisions kRevisions = [] {
    Revisions revisions = FamilyRevisions();
    revisions[kCoreFamily] = kCoreRevision;
    return revisions;
  }();
  return kRevisions;
}

int32_t SumOfCurrentRevisions() {
  return kCoreRevision + CurrentRevisions().find(kUnreadFamily)->second;
}

RevisionList RevisionsOfImport(const Profile& profile) {
  Revisions revisions = FamilyRevisionsOf(profile);
  if (!profile.files().empty()) revisions[kCoreFamily] = kCoreRevision;
  return ListOfRevisions(revisions);
}

}  // namespace fabscope
