#include "server/store/migrations.h"

#include <array>

#include "base/status.h"

namespace fabscope {
namespace {

// Version n is at n - 1. The build makes the list from migrations/.
constexpr std::array kMigrations = {
#include "migration_list.inc"
};

}  // namespace

absl::Status Migrate(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  ASSIGN_OR_RETURN(const SqlRows applied, transaction.Query(R"(
      SELECT pg_advisory_xact_lock(hashtext('fabscope migrations'));
      CREATE TABLE IF NOT EXISTS migrations (
        version integer PRIMARY KEY, apply_time timestamptz NOT NULL DEFAULT now());
      SELECT coalesce(max(version), 0) FROM migrations)"));
  const int64_t current = applied[0].Int(0);
  if (current > std::ssize(kMigrations)) {
    return Fail(
        v1::ERROR_REASON_INTERNAL,
        "the database is at version {}, and this server knows only {}; run a newer fabscope-server",
        current, kMigrations.size());
  }
  for (int64_t version = current + 1; version <= std::ssize(kMigrations); ++version) {
    RETURN_IF_ERROR(
        InContext(fmt::format("migration {}", version), transaction.Run(kMigrations[version - 1])));
    RETURN_IF_ERROR(transaction.Run("INSERT INTO migrations (version) VALUES ($1)", {version}));
  }
  return transaction.Commit();
}

}  // namespace fabscope
