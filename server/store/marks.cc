#include "server/store/marks.h"

#include <google/protobuf/util/time_util.h>

#include "base/enum_words.h"
#include "base/json.h"
#include "base/status.h"
#include "server/store/corrections.h"

namespace fabscope {
namespace {

constexpr int64_t kMaxReviews = 1000;

absl::Status AddReview(Transaction& transaction, const StoredRun& run,
                       const v1::UpdateRunRequest& marks, const v1::Token& caller) {
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      transaction.Query("SELECT jsonb_array_length(reviews), review FROM runs WHERE id = $1",
                        {run.id}));
  const int64_t count = rows[0].Int(0);
  if (marks.has_after_review() && marks.after_review() != count)
    return Fail(v1::ERROR_REASON_CONFLICT,
                "somebody has reviewed this run meanwhile; read that review first");
  const bool changes_nothing = rows[0].Text(1) == WordOf(marks.review()) && marks.note().empty();
  if (changes_nothing) return absl::OkStatus();
  if (count >= kMaxReviews)
    return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED, "a run has at most {} reviews", kMaxReviews);
  v1::ReviewRecord record;
  record.set_number(static_cast<int32_t>(count) + 1);
  record.set_review(marks.review());
  record.set_reason(marks.note());
  *record.mutable_time() = google::protobuf::util::TimeUtil::GetCurrentTime();
  record.set_token_id(caller.id());
  if (caller.id() != 0) record.set_reviewer(caller.description());
  return transaction.Run(
      "UPDATE runs SET review = $2, reviews = reviews || $3::jsonb WHERE id = $1",
      {run.id, WordOf(marks.review()), ToJson(record, JsonLayout::kCompact)});
}

}  // namespace

absl::Status UpdateMarks(Database& database, const StoredRun& run,
                         const v1::UpdateRunRequest& marks, const v1::Token& caller) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  RETURN_IF_ERROR(LockRun(transaction, run).status());
  RETURN_IF_ERROR(CorrectRun(transaction, run.id, marks));
  if (marks.has_review()) RETURN_IF_ERROR(AddReview(transaction, run, marks, caller));
  const auto set = [&](bool is_given, std::string_view column, const SqlValue& value) {
    if (!is_given) return absl::OkStatus();
    return transaction.Run(fmt::format("UPDATE runs SET {} = $2 WHERE id = $1", column),
                           {run.id, value});
  };
  const bool is_only_review = marks.has_review() && !marks.has_pinned() && !marks.has_excluded();
  RETURN_IF_ERROR(set(marks.has_pinned(), "pinned", marks.pinned()));
  RETURN_IF_ERROR(set(marks.has_excluded(), "excluded", marks.excluded()));
  RETURN_IF_ERROR(set(marks.has_note() && !is_only_review, "note", marks.note()));
  return transaction.Commit();
}

absl::StatusOr<std::vector<v1::ReviewRecord>> SelectReviews(Database& database, int64_t run) {
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      database.Query("SELECT jsonb_array_elements(reviews) FROM runs WHERE id = $1", {run}));
  std::vector<v1::ReviewRecord> reviews;
  for (const SqlRow& row : rows) RETURN_IF_ERROR(FromJson(row.Text(0), reviews.emplace_back()));
  return reviews;
}

}  // namespace fabscope
