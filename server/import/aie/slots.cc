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

int32_t ShiftOf(const SlotConfig& config, const std::set<Source>& traced) {
  std::map<int32_t, int> matches;
  for (const auto& [source, slots] : config.slots) {
    for (const Source& seen : traced) {
      if (seen.row == source.row && seen.module == source.module)
        ++matches[seen.column - source.column];
    }
  }
  // Without a better one, the lowest columns are put on one another.
  int32_t best = traced.begin()->column - config.slots.begin()->first.column;
  int most = matches[best];
  for (const auto& [shift, count] : matches) {
    if (count > most) std::tie(best, most) = std::pair(shift, count);
  }
  return best;
}

}  // namespace fabscope::aie
