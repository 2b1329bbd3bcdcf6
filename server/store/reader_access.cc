#include "server/store/reader_access.h"

#include <fstream>

#include <fcntl.h>
#include <unistd.h>

#include "base/file_descriptor.h"
#include "base/status.h"

namespace fabscope {
namespace {

constexpr const char* kReaderScript =
#include "reader_script.inc"
    ;

// By default every role may fill the disk with temporary tables and large objects.
constexpr const char* kFenceReaderIn = R"(
    ALTER ROLE fabscope_reader CONNECTION LIMIT 20;
    ALTER ROLE fabscope_reader SET temp_file_limit = '1GB';
    REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC;
    REVOKE CREATE ON SCHEMA public FROM PUBLIC;
    REVOKE EXECUTE ON FUNCTION lo_creat, lo_create, lo_from_bytea FROM PUBLIC)";

absl::StatusOr<std::string> ReadOrMakePassword(Database& database,
                                               const std::filesystem::path& path) {
  std::string password;
  if (std::getline(std::ifstream(path), password) && !password.empty()) return password;
  ASSIGN_OR_RETURN(const SqlRows random,
                   database.Query("SELECT replace(gen_random_uuid()::text, '-', '')"));
  const std::string line = random[0].Text(0) + "\n";
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (write(file.number(), line.data(), line.size()) == std::ssize(line)) return random[0].Text(0);
  return Fail(v1::ERROR_REASON_INTERNAL, "cannot make {}; remove it if it is empty", path.string());
}

}  // namespace

absl::Status AdmitReader(Database& database, const std::filesystem::path& password_file) {
  ASSIGN_OR_RETURN(const std::string password, ReadOrMakePassword(database, password_file));
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  RETURN_IF_ERROR(transaction.Run(kReaderScript));
  RETURN_IF_ERROR(transaction.Run(kFenceReaderIn));
  ASSIGN_OR_RETURN(
      const SqlRows statement,
      transaction.Query("SELECT format('ALTER ROLE fabscope_reader PASSWORD %L', $1::text)",
                        {password}));
  RETURN_IF_ERROR(transaction.Run("SET LOCAL password_encryption = 'scram-sha-256'"));
  RETURN_IF_ERROR(transaction.Run(statement[0].Text(0)));
  return transaction.Commit();
}

}  // namespace fabscope
