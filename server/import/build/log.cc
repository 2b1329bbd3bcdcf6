// The logs of HLS and v++, for why a loop missed its II and for lowered clocks.
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "server/import/build/formats.h"
#include "server/import/build/hls_reports.h"
#include "server/import/build/lowered_clocks.h"
#include "server/import/build/report_text.h"

namespace fabscope::build {
namespace {

constexpr size_t kMaxLoggedPipelines = 100'000;

class LogReader {
 public:
  explicit LogReader(Import& import) : import_(import) {}

  void Take(std::string_view line) {
    static const Pattern kModule(R"((?:Implementing|II Violation in) module '([^']*)')");
    static const Pattern kLoop(R"(Pipelining loop '([^']*)')");
    static const Pattern kCause(R"(^WARNING: .*?(Unable to (?:enforce|schedule).*))");
    const bool follows_cause = std::exchange(may_continue_, false);
    if (follows_cause && Trim(line).starts_with("between")) cause_ += " " + std::string(Trim(line));
    if (const std::string_view name = Find(line, kModule); !name.empty()) module_ = ToText(name);
    if (Contains(line, "Pipelining loop") || Contains(line, "Pipelining function")) {
      loop_ = ToText(Find(line, kLoop));
      cause_.clear();
    }
    // A cause recurs for each II that was tried, and the last one binds.
    if (const std::string_view cause = Find(line, kCause); !cause.empty()) {
      cause_ = cause;
      may_continue_ = true;
    }
    if (Contains(line, "Pipelining result")) TakeResult(line);
    if (Contains(line, "automatically changed"))
      NoteLoweredClock(line, *import_.profile().mutable_build());
  }

 private:
  void TakeResult(std::string_view line) {
    static const Pattern kTarget(R"(Target II = (\d+))");
    static const Pattern kFinal(R"(Final II = (\d+))");
    static const Pattern kLoop(R"(, loop '([^']*)')");
    static const Pattern kFunction(R"(, function '([^']*)')");
    // The first place that is not in one of the tool's headers.
    static const Pattern kSource(R"([( ]([^\s()]+\.(?:c|cc|cpp|cl|hpp):\d+))");
    LoggedPipeline logged{.module = module_, .loop = loop_};
    if (!Find(line, kLoop).empty()) logged.loop = ToText(Find(line, kLoop));
    if (!Find(line, kFunction).empty()) logged = {.module = ToText(Find(line, kFunction))};
    Put(logged.pipeline, &Pipeline::set_ii, FigureIn(Find(line, kFinal)));
    Put(logged.pipeline, &Pipeline::set_target_ii, FigureIn(Find(line, kTarget)));
    logged.pipeline.set_source(ToText(Find(cause_, kSource)));
    static const Pattern kFolders(R"([^\s()']*/)");
    RE2::GlobalReplace(&cause_, kFolders, "");
    logged.pipeline.set_cause(ToText(std::exchange(cause_, "")));
    std::vector<LoggedPipeline>& all = import_.Shared<HlsFiles>().logged;
    if (all.size() < kMaxLoggedPipelines) all.push_back(std::move(logged));
  }

  Import& import_;
  std::string module_;
  std::string loop_;
  std::string cause_;
  bool may_continue_ = false;
};

std::optional<Identity> RecogniseLog(const FileHead& head) {
  std::optional<Identity> identity = RecogniseBySignature(kLog.id, head);
  if (identity) identity->role = FileRole::kContext;
  return identity;
}

absl::Status ReadLog(Import& import, std::span<const size_t> files) {
  LogReader reader(import);
  return ForEachLine(import, files.front(),
                     [&](std::string_view line, const Place&) { reader.Take(line); });
}

}  // namespace

const Format kLog{
    .id = "build_log", .title = "log of HLS or v++", .recognise = RecogniseLog, .read = ReadLog};

}  // namespace fabscope::build
