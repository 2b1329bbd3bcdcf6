#include "server/import/aie/slots.h"

#include "base/status.h"
#include "server/import/aie/formats.h"

namespace fabscope::aie {

absl::StatusOr<SlotConfig> ReadSlotConfig(Import& import) {
  for (const auto& [format, read] : {std::pair(&kTraceConfig, &ReadSlotsOfXrt),
                                     {&kMlir, &ReadSlotsOfMlir},
                                     {&kEdgeJson, &ReadSlotsOfEdgeJson}}) {
    std::optional<SlotConfig> chosen;
    for (size_t i = 0; i < import.set().files.size(); ++i) {
      const InputFile& file = import.file(i);
      if (file.format != format || file.verdict != Verdict::kRead) continue;
      absl::StatusOr<SlotConfig> config = read(import, i);
      if (ReasonOf(config.status()) == v1::ERROR_REASON_UNREADABLE_FILE) {
        import.diagnostics().Count(kUnreadableFile, {file.path}, "{}", MessageOf(config.status()));
        continue;
      }
      RETURN_IF_ERROR(config.status());
      if (config->slots.empty()) continue;
      if (chosen && chosen->slots != config->slots) {
        return Fail(v1::ERROR_REASON_BAD_REQUEST,
                    "{} and another file name different events for the trace's slots; choose one "
                    "with --trace-config",
                    file.path);
      }
      if (!chosen) chosen = *std::move(config);
    }
    if (chosen) return *std::move(chosen);
  }
  return SlotConfig();
}

}  // namespace fabscope::aie
