#include "server/import/import.h"

#include <google/protobuf/util/time_util.h>

#include "base/status.h"
#include "base/text.h"
#include "server/import/parse/utf16.h"
#include "server/import/past_limit.h"

namespace fabscope {

std::unique_ptr<ByteStream> Import::Bytes(size_t index) {
  const InputFile& input = file(index);
  std::unique_ptr<ByteStream> stream = source_.Open(index);
  if (input.is_utf16) stream = DecodeUtf16(std::move(stream));
  if (input.layout.is_as_written()) return stream;
  return AsWritten(LineReader(std::move(stream), input.path, limits_), input.layout);
}

absl::StatusOr<std::string> Import::ReadBytes(size_t index, int64_t Limits::* limit) {
  const int64_t max_bytes = limits_.*limit;
  if (Size(index) > max_bytes) {
    return PastLimit(limit, "{}: a {} may be at most {}", file(index).path,
                     file(index).format->title, ByteSize(max_bytes));
  }
  std::string bytes;
  bytes.reserve(Size(index));
  const std::unique_ptr<ByteStream> stream = Bytes(index);
  while (true) {
    ASSIGN_OR_RETURN(const std::string_view stretch, stream->Next());
    if (stretch.empty()) return bytes;
    bytes += stretch;
  }
}

absl::StatusOr<std::string> Import::ReadWhole(size_t index) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadBytes(index, &Limits::whole_file_bytes));
  return std::string(WithoutByteOrderMark(bytes));
}

absl::Status Import::WithJson(size_t index, const std::function<void(const Json&)>& take) {
  ASSIGN_OR_RETURN(const std::string text, ReadWhole(index));
  simdjson::dom::parser parser;
  const absl::StatusOr<Json> root = Json::Parse(parser, text);
  if (!root.ok()) return IsCutJson(text) ? GiveUpCutFile(index, "inside its JSON") : root.status();
  take(*root);
  return absl::OkStatus();
}

absl::Status Import::WithJsonEntries(size_t index, const std::function<void(const Json&)>& take) {
  LineReader lines = Lines(index);
  simdjson::dom::parser parser;
  std::string text;
  int64_t bytes = 0;
  for (std::string_view line; lines.Next(line);) {
    bytes += std::ssize(line);
    if (bytes > limits().whole_file_bytes) {
      return Fail(
          v1::ERROR_REASON_UNREADABLE_FILE,
          "it is larger than {}; leave it out, or raise the server's `--limit whole_file_bytes`",
          ByteSize(limits().whole_file_bytes));
    }
    if (Trim(line) == "<ENTRY>") {
      text.clear();
    } else if (Trim(line) != "</ENTRY>") {
      text += line;
    } else if (const absl::StatusOr<Json> entry = Json::Parse(parser, text); entry.ok()) {
      take(*entry);
    } else {
      diagnostics().Count(kBadPart, lines.place(), "an entry was passed over: {}",
                          MessageOf(entry.status()));
    }
  }
  return lines.status();
}

void Import::MarkCutOff(const Place& place, std::string_view where) {
  profile_.set_aborted(true);
  diagnostics_.Count(kCutOffFile, place,
                     "the file ends {}: the program was killed, or the file was copied before the "
                     "program had exited",
                     where);
}

absl::Status Import::GiveUpCutFile(size_t index, std::string_view where) {
  if (!file(index).Is(FileRole::kContext)) has_given_up_cut_file_ = true;
  return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
              "it ends {}: its writer was stopped, or it was copied too soon; copy it again",
              where);
}

void Import::MarkJoined(const Place& place) {
  diagnostics_.Count(kJoinedFile, place,
                     "another file was joined to this one, and only the first is read; upload "
                     "each by itself");
}

void Import::DropUnendedSpan(const Place& place, TrackId track, NameId name) {
  diagnostics_.Count(kStartWithoutEnd, place,
                     "'{}' begins and never ends, so it is left out of the figures",
                     Excerpt(profile_.names(name)));
  trace_.MarkLoss(track, "some spans never end");
}

void Import::SetUse(size_t index, v1::FileUse use) {
  profile_.mutable_files(static_cast<int>(index))->set_use(use);
}

absl::Status Import::RefuseOpenSpans(const Place& place) const {
  return PastLimit(&Limits::open_spans, "{}:{}: more than {} spans are open at once", place.file,
                   place.line, limits_.open_spans);
}

absl::Status Import::AddReportedTable(v1::Table table) {
  reported_cells_ += int64_t{table.rows_size() + 1} * (table.columns_size() + 1);
  if (reported_cells_ > limits_.reported_cells) {
    return PastLimit(&Limits::reported_cells, "the run's tables have more than {} cells",
                     limits_.reported_cells);
  }
  if (const int uses = ++table_ids_[table.id()]; uses > 1) {
    table.set_id(fmt::format("{}_{}", table.id(), uses));
  }
  *profile_.add_reported_tables() = std::move(table);
  return absl::OkStatus();
}

void Import::SetStartTime(int64_t epoch_ms) {
  if (environment().has_start_time() || epoch_ms < 0) return;
  *environment().mutable_start_time() =
      google::protobuf::util::TimeUtil::MillisecondsToTimestamp(epoch_ms);
}

void Import::SetTarget(v1::Target target) {
  if (environment().target() == v1::TARGET_UNSPECIFIED) environment().set_target(target);
}

void Import::AddKernel(std::string_view name) {
  if (!name.empty() && kernels_.emplace(name).second) environment().add_kernels(ToText(name));
}

v1::Build& Import::Build(std::string_view xclbin) {
  // One design goes by `a`, `a.xclbin`, `a.link` and `a.link.xclbin`.
  ConsumeSuffix(xclbin, ".xclbin");
  ConsumeSuffix(xclbin, ".link");
  const std::string name = ToText(xclbin);
  for (v1::Build& build : *environment().mutable_builds()) {
    if (build.xclbin() == name) return build;
  }
  v1::Build& build = *environment().add_builds();
  build.set_xclbin(name);
  return build;
}

void SetIfEmpty(std::string& field, std::string_view bytes) {
  constexpr size_t kMaxBytes = 16'384;
  if (field.empty()) field = ToText(Trim(bytes), kMaxBytes);
}

}  // namespace fabscope
