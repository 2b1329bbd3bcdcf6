#include "server/import/build/report_text.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "server/import/parse/figure.h"

namespace fabscope::build {
namespace {

constexpr size_t kMaxHeadingLines = 3;
constexpr size_t kMaxColumns = 64;
constexpr size_t kMaxHeadingBytes = 64;

// Between the first bar and the last.
std::vector<std::string_view> CellsOf(std::string_view line) {
  std::vector<std::string_view> cells = Split(line, '|');
  cells.pop_back();
  if (!cells.empty()) cells.erase(cells.begin());
  return cells;
}

std::string_view CellAt(std::string_view line, size_t position) {
  const size_t left = line.rfind('|', position);
  const size_t right = line.find('|', position);
  if (left == std::string_view::npos || right == std::string_view::npos || left == right) return "";
  return Trim(line.substr(left + 1, right - left - 1));
}

}  // namespace

std::string_view Find(std::string_view text, const RE2& pattern) {
  re2::StringPiece found;
  if (!RE2::PartialMatch({text.data(), text.size()}, pattern, &found)) return "";
  return Trim({found.data(), found.size()});
}

std::optional<double> FigureIn(std::string_view cell) {
  cell = Trim(cell.substr(0, cell.find_first_of("([")));
  if (const size_t range = cell.find('~'); range != std::string_view::npos && range > 0)
    cell = Trim(cell.substr(range + 1));
  return ParseFigure(cell.substr(0, cell.find(' ')));
}

absl::Status LacksPart(std::string_view part) {
  return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
              "it has no {}, so it is cut off or damaged; copy it again from the build", part);
}

std::optional<std::string_view> ReportRow::Cell(std::string_view heading) const {
  auto found = std::ranges::find(headings, heading);
  if (found == headings.end()) {
    found = std::ranges::find_if(
        headings, [heading](const std::string& each) { return Contains(each, heading); });
  }
  if (found == headings.end()) return std::nullopt;
  return Trim(cells[found - headings.begin()]);
}

std::string_view ReportRow::Name() const { return Trim(cells.front()); }

const ReportRow* BoxedTables::Take(std::string_view line, const Place& place) {
  line = Trim(line);
  if (line.empty()) {
    // Doubled line ends leave empty lines inside a table, and a ruler ends each.
    if (follows_ruler_ && state_ == State::kInRows && has_rows_) state_ = State::kAfterGap;
    return nullptr;
  }
  const bool is_ruler = line.starts_with("+-");
  const bool ends_table = state_ == State::kAfterGap || (follows_ruler_ && has_rows_);
  follows_ruler_ = is_ruler;
  if (is_ruler && (state_ == State::kOutside || ends_table)) {
    state_ = State::kInHeading;
    has_rows_ = false;
    heading_lines_.clear();
    ++count_;
  } else if (is_ruler && state_ == State::kInHeading) {
    JoinHeadings();
    state_ = State::kInRows;
  } else if (!is_ruler && !line.starts_with('|') &&
             (state_ != State::kInRows || !Contains(line, "|"))) {
    state_ = State::kOutside;
  } else if (state_ == State::kInHeading) {
    if (heading_lines_.size() < kMaxHeadingLines) heading_lines_.emplace_back(line);
  } else if (!is_ruler && state_ != State::kOutside) {
    state_ = State::kInRows;
    has_rows_ = true;
    row_.cells = CellsOf(line);
    if (line.starts_with('|') && !row_.cells.empty() && row_.cells.size() == row_.headings.size())
      return &row_;
    import_.diagnostics().Count(kBadRow, place, "a row does not fit its table, and is left out");
  }
  return nullptr;
}

void BoxedTables::JoinHeadings() {
  row_.headings.clear();
  if (heading_lines_.empty()) return;
  const std::string& lowest = heading_lines_.back();
  for (const std::string_view cell : CellsOf(lowest)) {
    if (row_.headings.size() == kMaxColumns) return;
    const size_t middle = static_cast<size_t>(cell.data() - lowest.data()) + cell.size() / 2;
    std::string heading;
    for (const std::string& line : heading_lines_)
      heading += " " + Lower(CellAt(line, middle).substr(0, kMaxHeadingBytes));
    row_.headings.emplace_back(Trim(heading));
  }
}

}  // namespace fabscope::build
