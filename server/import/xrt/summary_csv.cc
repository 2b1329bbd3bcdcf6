// Files of titled tables: the profile summary of every release, and the emulator's kernel profile.
#include <algorithm>

#include <re2/re2.h>

#include "base/status.h"
#include "base/text.h"
#include "server/catalog/xrt.h"
#include "server/import/import.h"
#include "server/import/past_limit.h"
#include "server/import/xrt/formats.h"
#include "server/import/xrt/preamble.h"
#include "server/import/xrt/stamp.h"
#include "server/import/xrt/vendor_table.h"

namespace fabscope::xrt {
namespace {

// Tables are told apart by what their lines hold, since blank lines do not survive every editor.
class TableFileReader {
 public:
  TableFileReader(Import& import, size_t file) : import_(import), lines_(import.Lines(file)) {}

  absl::Status Read() {
    int64_t bytes = 0;
    for (std::string_view line; lines_.Next(line);) {
      bytes += std::ssize(line) + 1;
      const bool too_large = bytes > import_.limits().whole_file_bytes;
      if (too_large || (table_ && table_->cell_count() > import_.limits().reported_cells)) {
        return PastLimit(too_large ? &Limits::whole_file_bytes : &Limits::reported_cells,
                         "{}: a summary may have at most {} and {} cells", lines_.place().file,
                         ByteSize(import_.limits().whole_file_bytes),
                         import_.limits().reported_cells);
      }
      row_.Parse(line);
      if (row_.empty()) continue;
      if (table_ && row_.size() == 1 && row_[0].ends_with("Profile Summary")) {
        import_.MarkJoined(lines_.place());
        break;
      }
      if (row_.size() > 1 && Contains(line, "Guidance Parameters")) {
        has_last_table_ = true;
        import_.diagnostics().Count(
            kBadPart, lines_.place(),
            "a table's title shares its row with other cells, as if columns were added or moved "
            "across tables; upload the runtime's own file");
      }
      if (lines_.unterminated() && !IsWholeRow(line)) {
        cut_off_ = true;
        import_.MarkCutOff(lines_.place(), "in the middle of a line");
      } else {
        RETURN_IF_ERROR(ReadRow());
      }
    }
    RETURN_IF_ERROR(lines_.status());
    DropTitle();
    return EndTable();
  }

  // Whether the table that the runtime writes last is missing, with no other sign of a cut. A
  // summary that a script wrote or trimmed need never have had it.
  bool lacks_ending() const {
    const bool is_runtimes_own = !names_xrt_build_ || names_build_hash_ || !has_table_;
    return !cut_off_ && !has_last_table_ && is_runtimes_own;
  }

 private:
  bool IsWholeRow(std::string_view line) const {
    if (!table_) return false;
    const bool closed = line.ends_with(',');
    // Rows of these two may leave their last cells empty.
    if (table_->id() == table_id::kParameters) return row_.size() >= (closed ? 2 : 3);
    if (table_->id() == table_id::kDpu) return closed;
    return row_.size() > 1 && row_.size() >= table_->column_count() &&
           (closed || table_->id().starts_with("emulated"));
  }

  absl::Status ReadRow() {
    std::string_view first = row_[0];
    if (!table_ && !title_ && ReadPreambleLine(row_, import_.environment())) {
      names_xrt_build_ = names_xrt_build_ || ConsumePrefix(first, "XRT build version");
      names_build_hash_ = names_build_hash_ || ConsumePrefix(first, "Build version hash");
      return absl::OkStatus();
    }
    const bool in_columns = ConsumePrefix(first, "COLUMN:") || ConsumePrefix(first, "ENTRY:") ||
                            ConsumePrefix(first, "SECTION:");
    first = row_[0];
    if (ConsumePrefix(first, "TITLE:")) {
      DropTitle();
      return BeginTable(first);
    }
    if (in_columns || (row_.size() > 1 && HasNumber())) DropTitle();
    if (row_.size() > 1 && title_)
      RETURN_IF_ERROR(BeginTable(std::exchange(title_, std::nullopt)->first));
    if (table_ && ConsumePrefix(first, "COLUMN:")) {
      table_->AddColumn(first);
    } else if (table_ && ConsumePrefix(first, "ENTRY:")) {
      ReadEntry(Trim(first));
    } else if (ConsumePrefix(first, "SECTION:")) {
      // Only says where the vendor's viewer shows the table.
    } else if (row_.size() == 1) {
      const bool is_file_title = !table_ && ConsumeSuffix(first, "Profile Summary");
      if (!is_file_title) HoldTitle(first);
    } else if (!table_) {
      import_.diagnostics().Count(kBadRow, lines_.place(), "'{}' is outside any table",
                                  Excerpt(row_.Joined(0)));
    } else if (table_->column_count() == 0) {
      for (size_t i = 0; i < row_.size(); ++i) table_->AddColumn(row_[i]);
      if (table_->id() == table_id::kParameters && row_.size() == 3)
        table_->AddColumn("Description");
    } else {
      ReadEntry(first);
    }
    return absl::OkStatus();
  }

  bool HasNumber() const {
    for (size_t i = 0; i < row_.size(); ++i) {
      if (ParseDouble(row_[i])) return true;
    }
    return false;
  }

  // A lone cell is a title only if a row of headings follows. Otherwise it is a damaged row or a
  // note.
  void HoldTitle(std::string_view cell) {
    std::optional<std::pair<std::string, Place>> other({std::string(cell), lines_.place()});
    const bool keep_earlier =
        title_ && VendorTable::IsKnownTitle(title_->first) && !VendorTable::IsKnownTitle(cell);
    if (keep_earlier) std::swap(title_, other);
    DropTitle();
    title_ = std::move(other);
  }

  void DropTitle() {
    if (title_ && !VendorTable::IsKnownTitle(title_->first)) {
      import_.diagnostics().Count(kBadRow, title_->second,
                                  "'{}' is neither a row nor the title of a table",
                                  Excerpt(title_->first));
    }
    title_.reset();
  }

  // Nothing is quoted, so a row has more cells than columns when its text has commas.
  void ReadEntry(std::string_view first) {
    const size_t columns = table_->column_count();
    std::vector<std::string_view> cells = {first};
    for (size_t i = 1; i < row_.size(); ++i) cells.push_back(row_[i]);
    if (columns == 0 || (cells.size() > columns && !table_->IsTextColumn(0))) {
      import_.diagnostics().Count(kBadRow, lines_.place(), "the row has {} cells for {} columns",
                                  cells.size(), columns);
      return;
    }
    if (cells.size() > columns && table_->id() == table_id::kParameters) {
      cells[columns - 1] = row_.Joined(columns - 1);
    } else if (cells.size() > columns && columns > 1 && table_->id() == table_id::kUserRanges) {
      const size_t last = cells.size() - columns + 1;
      const size_t label_end = FindLabelEnd(last);
      cells.erase(cells.begin(), cells.begin() + static_cast<ptrdiff_t>(last) - 1);
      cells[0] = row_.Joined(0, label_end);
      cells[1] = row_.Joined(label_end + 1, last);
    } else if (cells.size() > columns) {
      const size_t surplus = cells.size() - columns;
      cells.erase(cells.begin(), cells.begin() + static_cast<ptrdiff_t>(surplus));
      cells[0] = {first.begin(), row_[surplus].end()};
    }
    table_->AddRow(cells, lines_.place(), import_.diagnostics());
  }

  // Cells 0 to `last` hold a label and a tooltip. The trace, if there is one, knows both.
  size_t FindLabelEnd(size_t last) {
    constexpr size_t kMaxCommas = 64;
    for (size_t end = 0; end < std::min(last, kMaxCommas); ++end) {
      if (import_.trace().HasName(row_.Joined(0, end)) &&
          import_.trace().HasName(row_.Joined(end + 1, last))) {
        return end;
      }
    }
    import_.diagnostics().Count(kAmbiguousLabel, lines_.place(),
                                "a comma hides where the label ends in '{}'; it was cut at the "
                                "first one. Upload user_events.csv too",
                                Excerpt(row_.Joined(0, last)));
    return 0;
  }

  absl::Status BeginTable(std::string_view title) {
    RETURN_IF_ERROR(EndTable());
    table_.emplace(Trim(title));
    return absl::OkStatus();
  }

  absl::Status EndTable() {
    std::optional<VendorTable> table = std::exchange(table_, std::nullopt);
    if (!table || table->column_count() == 0) return absl::OkStatus();
    has_table_ = true;
    has_last_table_ =
        has_last_table_ || table->id() == table_id::kParameters || table->id() == table_id::kDpu;
    return InContext(std::string(lines_.place().file), std::move(*table).Store(import_));
  }

  Import& import_;
  LineReader lines_;
  Row row_;
  std::optional<VendorTable> table_;
  std::optional<std::pair<std::string, Place>> title_;
  bool cut_off_ = false;
  bool has_table_ = false;
  bool has_last_table_ = false;
  // XRT always writes the second with the first.
  bool names_xrt_build_ = false;
  bool names_build_hash_ = false;
};

std::optional<Identity> RecogniseSummary(const FileHead& head) {
  static const RE2 kRunTime(R"((?i)APPLICATION_RUN_TIME_MS"?,"?all"?,"?([\d.e+]+))", RE2::Latin1);
  static const RE2 kLegacyBuild(R"((?i)XRT build version: 2\.\d\.)", RE2::Latin1);
  if (!HasTitle(head, "Profile Summary")) return std::nullopt;
  Identity identity{.role = FileRole::kSummary, .stage = ReadStage::kSummary, .slot = "summary"};
  if (Contains(head.bytes, "DPU Summary")) {
    // Another program writes this one, later, so it says nothing about which files are stale.
    return Identity{.role = FileRole::kCompanion, .stage = ReadStage::kSummary, .slot = "dpu"};
  }
  Stamp stamp = ReadPreambleTimes(head);
  const re2::StringPiece bytes(head.bytes.data(), head.bytes.size());
  // Legacy summaries are dated at the start of the run, and modern ones at its end.
  if (head.title.starts_with("SDAccel") || RE2::PartialMatch(bytes, kLegacyBuild)) {
    stamp.lead_ms = 0;
  } else if (std::string ms; RE2::PartialMatch(bytes, kRunTime, &ms)) {
    if (const std::optional<int64_t> ns = ParseMsAsNs(ms)) stamp.lead_ms = *ns / 1'000'000;
  }
  identity.details = stamp;
  return identity;
}

absl::Status ReadSummary(Import& import, std::span<const size_t> files) {
  const InputFile& file = import.file(files.front());
  TableFileReader reader(import, files.front());
  RETURN_IF_ERROR(reader.Read());
  if (reader.lacks_ending()) {
    import.MarkCutOff({file.path}, "before its Guidance Parameters, which the runtime writes last");
  }
  if (const Stamp stamp = StampOf(file); stamp.epoch_ms && stamp.lead_ms)
    import.SetStartTime(*stamp.epoch_ms - *stamp.lead_ms);
  return absl::OkStatus();
}

std::optional<Identity> RecogniseEmulatorProfile(const FileHead& head) {
  if (!EqualsIgnoringCase(head.title, "Compute Units: Running Time and Stalls"))
    return std::nullopt;
  return Identity{.role = FileRole::kCompanion, .stage = ReadStage::kLast, .slot = "profile"};
}

absl::Status ReadEmulatorProfile(Import& import, std::span<const size_t> files) {
  return TableFileReader(import, files.front()).Read();
}

}  // namespace

const Format kSummaryCsv{.id = "xrt_summary",
                         .title = "profile summary",
                         .recognise = RecogniseSummary,
                         .read = ReadSummary,
                         .is_table = true};
const Format kEmulatorProfile{.id = "emulator_profile",
                              .title = "emulator's kernel profile",
                              .recognise = RecogniseEmulatorProfile,
                              .read = ReadEmulatorProfile,
                              .is_table = true};

}  // namespace fabscope::xrt
