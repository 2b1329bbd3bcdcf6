#include "client/cli/render/change_report.h"

#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/text.h"
#include "client/cli/render/value_text.h"
#include "present/figures.h"
#include "present/history_text.h"

namespace fabscope::cli {
namespace {

std::string CommitRange(const v1::Change& change) {
  if (change.commit().empty() || change.previous_commit().empty()) return "";
  return ShortCommit(change.previous_commit()) + ".." + ShortCommit(change.commit());
}

std::string CompanionsOf(const v1::Change& change) {
  constexpr int kShown = 3;
  std::vector<std::string> shown;
  for (int i = 1; i < std::min(change.shifts_size(), 1 + kShown); ++i) {
    const v1::Shift& shift = change.shifts(i);
    shown.push_back(FigureName(shift.metric(), shift.subject()) + " " +
                    (shift.has_change_pct() ? PercentText(shift.change_pct())
                                            : "to " + Rounded(shift.after())));
  }
  return fmt::format("{}", fmt::join(shown, ", "));
}

std::string HeadingOf(const v1::Change& change) {
  const std::string_view effect = change.effect() == v1::EFFECT_REGRESSION    ? "Regression"
                                  : change.effect() == v1::EFFECT_IMPROVEMENT ? "Improvement"
                                                                              : "Change";
  return fmt::format("{} {} {} in {}", effect, change.has_drift() ? "by drift, up to" : "at",
                     ShortRunName(change.run()), CohortText(change.cohort()));
}

std::string CommitsText(const v1::Change& change) {
  const v1::CommitRange& range = change.range();
  // The subject names the cause only if no other commit could be it.
  const bool is_one_commit = range.has_unmeasured_count() && range.unmeasured_count() == 0 &&
                             change.uncertainty() == 0 && !change.has_drift();
  std::string text = CommitRange(change);
  if (is_one_commit && !change.commit_subject().empty())
    text += fmt::format(" ({})", change.commit_subject());
  return range.url().empty() ? text : text + " " + range.url();
}

}  // namespace

std::string NextCommitText(const v1::CommitRange& range) {
  if (range.unmeasured_count() == 0) return "";
  if (range.next_commit().empty()) {
    return fmt::format("The test broke at {} between, where the cause may lie too.",
                       Counted(range.unmeasured_count(), "commit"));
  }
  return fmt::format("Run next: {}, of {} between without a usable run{}",
                     ShortCommit(range.next_commit()), Counted(range.unmeasured_count(), "commit"),
                     range.next_commit_url().empty() ? "" : ": " + range.next_commit_url());
}

void AddChangeLines(const Changes& changes, Report& report) {
  for (const v1::Change& change : changes) {
    const auto add = [&](std::string_view label, const std::string& text) {
      if (!text.empty()) report.lines.push_back(fmt::format("   {}{}", label, text));
    };
    if (!report.lines.empty()) report.lines.emplace_back();
    report.lines.push_back(HeadingOf(change));
    add("", change.text());
    add("Also: ", CompanionsOf(change));
    add("Confidence: ",
        (change.confidence() > 0.999 ? "above 99.9%"
                                     : fmt::format("{:.1f}%", 100 * change.confidence())) +
            (change.uncertainty() > 0
                 ? fmt::format("; it may have begun up to {} points earlier or later",
                               change.uncertainty())
                 : ""));
    add("Commits: ", CommitsText(change));
    if (!change.has_drift()) add("", NextCommitText(change.range()));
    add("Job: ", change.job_url());
    for (const std::string& note : change.notes()) add("", note);
    add("Why: ", fmt::format("fabscope diff {} {}", ShortRunName(change.previous_run()),
                             ShortRunName(change.run())));
    if (change.review() != v1::REVIEW_UNSPECIFIED) {
      add(change.review() == v1::REVIEW_ACCEPTED ? "Accepted at " : "Dismissed at ",
          ShortRunName(change.reviewed_run()) +
              (change.review_note().empty() ? "" : ": " + change.review_note()));
    }
  }
}

v1::Table ChangeTable(const Changes& changes) {
  v1::Table table = MakeTable("changes", "", v1::SOURCE_UNSPECIFIED, {});
  for (const char* id : {"run", "previous_run", "order", "test", "platform", "commits", "effect",
                         "metric", "subject", "before", "after", "change_pct", "confidence",
                         "review", "notes", "drift_rate_pct", "next_commit"})
    AddColumn(table, {id, id});
  for (const v1::Change& change : changes) {
    const v1::Shift& lead = change.shifts(0);
    AddRow(table,
           {ShortRunName(change.run()), ShortRunName(change.previous_run()), change.order(),
            change.cohort().test(), change.cohort().platform(), CommitRange(change),
            WordOf(change.effect()), lead.metric(), lead.subject(), lead.before(), lead.after(),
            lead.has_change_pct() ? Cell(lead.change_pct()) : Cell(), change.confidence(),
            WordOf(change.review()), fmt::format("{}", fmt::join(change.notes(), " ")),
            change.drift().has_rate_pct() ? Cell(change.drift().rate_pct()) : Cell(),
            change.range().next_commit()});
  }
  return table;
}

}  // namespace fabscope::cli
