// Everything that an import may have to say. docs/reference/formats.md explains each code.
#pragma once

#include <algorithm>

#include "server/model/diagnostics.h"
#include "server/model/trace.h"

namespace fabscope {

inline constexpr DiagnosticKind kCutOffFile{"cut_off_file", v1::SEVERITY_ERROR};
inline constexpr DiagnosticKind kEmptyFile{"empty_file", v1::SEVERITY_ERROR};
inline constexpr DiagnosticKind kUnfinishedSimulation{"unfinished_simulation", v1::SEVERITY_ERROR};
inline constexpr DiagnosticKind kUnreadableFile{"unreadable_file", v1::SEVERITY_ERROR};

inline constexpr DiagnosticKind kAmbiguousLabel{"ambiguous_label", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kBadPart{"bad_part", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kBadRow{"bad_row", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kDelayedCapture{"delayed_capture", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kDroppedSettings{"dropped_settings", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kEmptyTrace{"empty_trace", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kEndBeforeStart{"end_before_start", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kEndWithoutStart{"end_without_start", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kFewSamples{"few_samples", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kDoubtfulEvents{"doubtful_events", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kGuessedGeneration{"guessed_generation", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kHaltedCore{"halted_core", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kHang{"hang", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kIneffectiveDelay{"ineffective_delay", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kJoinedFile{"joined_file", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kLostEvents{"lost_events", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kMissingFile{"missing_file", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kStaleDesign{"stale_design", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kStaleFile{"stale_file", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kStartWithoutEnd{"start_without_end", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kTraceBufferFull{"trace_buffer_full", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kTraceGap{"trace_gap", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kUnfinishedGraph{"unfinished_graph", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kUnknownClock{"unknown_clock", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kUnknownName{"unknown_name", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kUnknownSlots{"unknown_slots", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kUnsupportedStream{"unsupported_stream", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kWrappedBins{"wrapped_bins", v1::SEVERITY_WARNING};
inline constexpr DiagnosticKind kWrappedRing{"wrapped_ring", v1::SEVERITY_WARNING};

inline constexpr DiagnosticKind kClampedSpan{"clamped_span", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kCopiedFile{"copied_file", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kEmptyTransfer{"empty_transfer", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kIdleCore{"idle_core", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kInferredClock{"inferred_clock", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kInferredKernels{"inferred_kernels", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kLeakedEvent{"leaked_event", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kRebasedTimes{"rebased_times", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kRuntimeTransfers{"runtime_transfers", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kSeveralDesigns{"several_designs", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kSeveralLaunches{"several_launches", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kShiftedNames{"shifted_names", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kStopsAtEvent1{"stops_at_event1", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kUnawaitedRuns{"unawaited_runs", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kUnplacedTrace{"unplaced_trace", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kUnknownEvent{"unknown_event", v1::SEVERITY_INFO};
inline constexpr DiagnosticKind kUnsupportedFile{"unsupported_file", v1::SEVERITY_INFO};

// The first of this kind; null if the run has none.
inline const v1::Diagnostic* FindDiagnostic(const Profile& profile, const DiagnosticKind& kind) {
  const auto found = std::ranges::find(profile.diagnostics(), kind.code, &v1::Diagnostic::code);
  return found == profile.diagnostics().end() ? nullptr : &*found;
}

}  // namespace fabscope
