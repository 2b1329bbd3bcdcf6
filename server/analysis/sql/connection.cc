#include "server/analysis/sql/connection.h"

#include <absl/strings/str_replace.h>
#include <malloc.h>

#include "base/status.h"

namespace fabscope::sql {
namespace {

// SQLite's own limit on its heap is for the whole process, so one query could fail all others.
thread_local int64_t memory_left = INT32_MAX;

int SizeOfBlock(void* block) { return static_cast<int>(malloc_usable_size(block)); }

// NOLINTBEGIN(cppcoreguidelines-no-malloc): these are SQLite's allocator.
void* Reallocate(void* old_block, int size) {
  const int old_size = SizeOfBlock(old_block);
  if (size - old_size > memory_left) return nullptr;
  void* block = std::realloc(old_block, size);
  if (block != nullptr) memory_left -= SizeOfBlock(block) - old_size;
  return block;
}

void Free(void* block) {
  memory_left += SizeOfBlock(block);
  std::free(block);
}
// NOLINTEND(cppcoreguidelines-no-malloc)

bool StartSqlite() {
  sqlite3_mem_methods methods{.xMalloc = [](int size) { return Reallocate(nullptr, size); },
                              .xFree = Free,
                              .xRealloc = Reallocate,
                              .xSize = SizeOfBlock,
                              .xRoundup = [](int size) { return size; },
                              .xInit = [](void*) { return SQLITE_OK; },
                              .xShutdown = [](void*) {}};
  sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  return sqlite3_initialize() == SQLITE_OK;
}

}  // namespace

Connection::Connection(int64_t memory_bytes) {
  [[maybe_unused]] static const bool kIsStarted = StartSqlite();
  memory_left = memory_bytes;
  sqlite3_open_v2(":memory:", &handle_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
}

Connection::~Connection() { sqlite3_close(handle_); }

absl::Status Connection::Execute(const std::string& statements) const {
  if (handle_ != nullptr &&
      sqlite3_exec(handle_, statements.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK)
    return absl::OkStatus();
  return Fail(v1::ERROR_REASON_INTERNAL, "SQLite failed: {}", sqlite3_errmsg(handle_));
}

Statement Connection::Prepare(const std::string& text, const char** rest) const {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(handle_, text.c_str(), -1, &statement, rest);
  return {statement, sqlite3_finalize};
}

bool ReserveMemory(int64_t bytes) {
  if (bytes > memory_left) return false;
  memory_left -= bytes;
  return true;
}

std::string QuotedName(const std::string& name) {
  return '"' + absl::StrReplaceAll(name, {{"\"", "\"\""}}) + '"';
}

}  // namespace fabscope::sql
