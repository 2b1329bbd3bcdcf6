#include "server/store/sweep.h"

#include "base/status.h"

namespace fabscope {
namespace {

// The row's lock keeps a run from being published on it while its bulk goes.
absl::Status SweepTable(Database& database, std::string_view table, std::string_view key,
                        const std::vector<std::string_view>& bulk_tables) {
  while (true) {
    ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
    ASSIGN_OR_RETURN(const SqlRows expired, transaction.Query(fmt::format(R"(
        DELETE FROM {0} WHERE id = (SELECT id FROM {0} WHERE expire_time <= now() LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING id)",
                                                                          table)));
    if (expired.empty()) return absl::OkStatus();
    for (const std::string_view bulk : bulk_tables) {
      RETURN_IF_ERROR(transaction.Run(fmt::format("DELETE FROM {} WHERE {} = $1", bulk, key),
                                      {expired[0].Int(0)}));
    }
    RETURN_IF_ERROR(transaction.Commit());
  }
}

}  // namespace

absl::Status SweepExpired(Database& database) {
  RETURN_IF_ERROR(SweepTable(database, "imports", "import_id", {"chunks", "import_parts"}));
  return SweepTable(database, "uploads", "upload_id", {"file_pieces"});
}

absl::Status AbandonImport(Database& database, int64_t import) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  // The row stays for the sweep, which then finds what a statement that was cut off still stores.
  ASSIGN_OR_RETURN(const SqlRows unpublished,
                   transaction.Query("UPDATE imports SET expire_time = now() WHERE id = $1 AND "
                                     "expire_time IS NOT NULL RETURNING id",
                                     {import}));
  if (unpublished.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(transaction.Run("DELETE FROM chunks WHERE import_id = $1", {import}));
  return transaction.Commit();
}

}  // namespace fabscope
