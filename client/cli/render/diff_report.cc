#include "client/cli/render/diff_report.h"

#include <fmt/format.h>

#include "base/text.h"
#include "present/figures.h"

namespace fabscope::cli {
namespace {

std::string SentenceOf(const v1::Finding& finding) {
  if (finding.effect() == v1::EFFECT_REGRESSION) return "Regression: " + finding.text();
  return (finding.effect() == v1::EFFECT_IMPROVEMENT ? "Improvement: " : "") + finding.text();
}

std::string AlignmentLine(const v1::Diff& diff) {
  const std::string offset = !diff.has_offset_cycles()
                                 ? ExactTime(diff.offset_ns(), v1::TIME_UNIT_NANOSECONDS)
                                 : ExactTime(diff.offset_cycles(), v1::TIME_UNIT_CYCLES);
  return fmt::format("Spans: {} matched, {} added, {} removed. Offset: {}, by {}.",
                     Grouped(diff.matched_spans()), Grouped(diff.added_spans()),
                     Grouped(diff.removed_spans()), offset, diff.offset_basis());
}

// "1.50 → 3 *", from the cells of the base, the candidate and the verdict.
std::string BothInOneCell(const google::protobuf::ListValue& row, int verdict) {
  const auto text = [&](int column) {
    return row.values(column).has_number_value() ? Rounded(row.values(column).number_value()) : "-";
  };
  const std::string mark = row.values(verdict).string_value() == "changed" ? " *" : "";
  if (text(verdict - 2) == text(verdict - 1) && mark.empty()) return text(verdict - 2);
  return fmt::format("{} → {}{}", text(verdict - 2), text(verdict - 1), mark);
}

// Of a long text such as a command, only the words that `other` lacks.
std::string WordsNotIn(const std::string& text, const std::string& other) {
  constexpr size_t kLongText = 60;
  if (std::max(text.size(), other.size()) <= kLongText) return text;
  const std::vector<std::string_view> others = Split(other, ' ');
  std::vector<std::string_view> words;
  for (const std::string_view word : Split(text, ' ')) {
    const bool shared = std::ranges::count(others, word) > 0;
    if (!shared || words.empty() || words.back() != "…") words.push_back(shared ? "…" : word);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

v1::Table Condensed(v1::Table table) {
  for (google::protobuf::ListValue& row : *table.mutable_rows()) {
    if (table.id() != "environment") break;
    for (google::protobuf::Value& cell : *row.mutable_values()) {
      if (!cell.has_string_value()) cell.set_string_value("-");
    }
    const std::string base = row.values(1).string_value();
    row.mutable_values(1)->set_string_value(WordsNotIn(base, row.values(2).string_value()));
    row.mutable_values(2)->set_string_value(WordsNotIn(row.values(2).string_value(), base));
  }
  for (int column = table.columns_size() - 1; column >= 2; --column) {
    if (!table.columns(column).is_verdict()) continue;
    table.mutable_columns(column)->set_unit(table.columns(column - 1).unit());
    table.mutable_columns()->DeleteSubrange(column - 2, 2);
    for (google::protobuf::ListValue& row : *table.mutable_rows()) {
      row.mutable_values(column)->set_string_value(BothInOneCell(row, column));
      row.mutable_values()->DeleteSubrange(column - 2, 2);
    }
    column -= 2;
  }
  table.set_source(v1::SOURCE_UNSPECIFIED);
  return table;
}

v1::Table TrackMatchTable(const v1::Diff& diff, bool only_edited, int max_rows) {
  std::vector<v1::TrackMatch> matches(diff.track_matches().begin(), diff.track_matches().end());
  const auto edits = [](const v1::TrackMatch& match) {
    return match.added_spans() + match.removed_spans();
  };
  if (only_edited) {
    std::erase_if(matches, [&](const v1::TrackMatch& match) {
      return edits(match) == 0 && !match.assumed();
    });
    std::ranges::stable_sort(matches, std::greater(), edits);
  }
  v1::Table table =
      MakeTable("tracks", "Tracks with added or removed spans", v1::SOURCE_UNSPECIFIED,
                {{"track", "Track"},
                 {"matched", "Matched"},
                 {"added", "Added"},
                 {"removed", "Removed"},
                 {"unplaced", "Unplaced"},
                 {"remarks", "Remarks"}});
  table.set_omitted_rows(diff.omitted_track_matches() +
                         std::max(static_cast<int>(matches.size()) - max_rows, 0));
  matches.resize(std::min<size_t>(matches.size(), max_rows));
  for (const v1::TrackMatch& match : matches) {
    std::vector<std::string> remarks;
    if (match.assumed()) remarks.emplace_back("assumed");
    if (match.approximate()) remarks.emplace_back("approximate");
    if (std::max(match.base_tracks_size(), match.candidate_tracks_size()) > 1 ||
        match.base_tracks_size() != match.candidate_tracks_size()) {
      remarks.push_back(
          fmt::format("tracks: {} → {}", match.base_tracks_size(), match.candidate_tracks_size()));
    }
    AddRow(table, {match.label(), match.matched_spans(), match.added_spans(), match.removed_spans(),
                   match.unplaced_spans(), fmt::format("{}", fmt::join(remarks, ", "))});
    if (match.unplaced_spans() > 0)
      AddNote(table,
              "Unplaced spans left no hole among identical ones, so only their number is certain.");
  }
  return table;
}

}  // namespace

Report DiffReport(const v1::Diff& diff, bool for_people, int max_tracks) {
  Report report;
  std::ranges::transform(diff.findings(), std::back_inserter(report.lines), SentenceOf);
  for (const std::string& warning : diff.warnings()) {
    if (warning != diff.findings(0).text()) report.lines.push_back("Warning: " + warning);
  }
  report.lines.emplace_back();
  report.lines.push_back(fmt::format("{} → {}{}", diff.base(), diff.candidate(),
                                     for_people ? "; * marks a change beyond noise." : ""));
  if (!diff.offset_basis().empty()) report.lines.push_back(AlignmentLine(diff));
  if (diff.has_divergence()) report.lines.push_back(diff.divergence().text());
  for (const v1::Table& table : diff.tables())
    report.tables.push_back(for_people ? Condensed(table) : table);
  if (v1::Table tracks = TrackMatchTable(diff, for_people, for_people ? max_tracks : INT_MAX);
      !tracks.rows().empty()) {
    report.tables.push_back(std::move(tracks));
  }
  return report;
}

}  // namespace fabscope::cli
