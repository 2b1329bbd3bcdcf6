// pl_deadlock_diagnosis.txt, which XRT writes only after it has found an HLS dataflow kernel stuck.
#include <algorithm>

#include <fmt/format.h>

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "server/import/import.h"
#include "server/import/xrt/formats.h"

namespace fabscope::xrt {
namespace {

// It is free text, so only its name tells it.
std::optional<Identity> RecogniseDeadlockDiagnosis(const FileHead& head) {
  if (!EqualsIgnoringCase(BaseName(head.path), "pl_deadlock_diagnosis.txt") || head.title.empty())
    return std::nullopt;
  return Identity{.role = FileRole::kCompanion, .stage = ReadStage::kLast, .slot = "deadlock"};
}

absl::Status ReadDeadlockDiagnosis(Import& import, std::span<const size_t> files) {
  const InputFile& file = import.file(files.front());
  // A later run that does not hang leaves the file in place.
  if (import.set().IsLeftOver(file)) {
    import.SetUse(files.front(), v1::FILE_USE_STALE);
    import.diagnostics().Count(
        kStaleFile, {file.path},
        "ignored as left over from another run: the run summary does not list it");
    return absl::OkStatus();
  }
  constexpr size_t kMaxLines = 20;
  ASSIGN_OR_RETURN(const std::string text, import.ReadWhole(files.front()));
  import.diagnostics().Count(kHang, {file.path},
                             "XRT found a deadlock in the programmable logic: {}",
                             ToText(fmt::to_string(fmt::join(FilledLines(text, kMaxLines), " "))));
  return absl::OkStatus();
}

}  // namespace

const Format kDeadlockDiagnosis{.id = "pl_deadlock",
                                .title = "deadlock diagnosis",
                                .recognise = RecogniseDeadlockDiagnosis,
                                .read = ReadDeadlockDiagnosis};

}  // namespace fabscope::xrt
