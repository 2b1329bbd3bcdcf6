// The steps of x86simulator's diagnosis of a deadlock, from its saved console output.
#include <utility>

#include <re2/re2.h>

#include "base/text.h"
#include "server/import/aie/array_facts.h"
#include "server/import/aie/formats.h"

namespace fabscope::aie {
namespace {

constexpr int kMaxDeadlockSteps = 1000;

std::optional<Identity> RecogniseDeadlock(const FileHead& head) {
  static const RE2 kLine(R"((?m)(^|\r)\s*x86simulator: Detected deadlock)", RE2::Latin1);
  const bool is_prose = Lower(head.path).ends_with(".md");
  if (is_prose || !RE2::PartialMatch({head.bytes.data(), head.bytes.size()}, kLine))
    return std::nullopt;
  return Identity{.role = FileRole::kCompanion, .stage = ReadStage::kLast, .slot = "deadlock"};
}

absl::Status ReadDeadlock(Import& import, std::span<const size_t> files) {
  static const RE2 kStatement(R"(\s*\d+\. (.*?)\s*)", RE2::Latin1);
  static const RE2 kReason(R"(\s*because (.*?)\s*)", RE2::Latin1);
  NoteSimulator(import, v1::TARGET_X86_SIMULATION);
  stored::v1::Array& array = *import.profile().mutable_array();
  array.set_reported_stuck(true);
  LineReader lines = import.Lines(files.front());
  std::string statement;
  for (std::string_view line;
       lines.Next(line) && array.deadlock_steps_size() < kMaxDeadlockSteps;) {
    RE2::FullMatch({line.data(), line.size()}, kStatement, &statement);
    if (std::string reason;
        !statement.empty() && RE2::FullMatch({line.data(), line.size()}, kReason, &reason)) {
      stored::v1::DeadlockStep& step = *array.add_deadlock_steps();
      step.set_statement(ToText(std::exchange(statement, "")));
      step.set_reason(ToText(reason));
    }
  }
  return lines.status();
}

}  // namespace

const Format kDeadlockText{.id = "x86sim_deadlock",
                           .title = "x86simulator deadlock report",
                           .recognise = RecogniseDeadlock,
                           .read = ReadDeadlock,
                           .is_last_resort = true};

}  // namespace fabscope::aie
