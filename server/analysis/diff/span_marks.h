// What became of the spans in one run's view, in no more marks than the view can show.
#pragma once

#include "server/analysis/diff/plan.h"

namespace fabscope::diff {

absl::StatusOr<v1::SpanMarks> MarkSpans(const DiffPlan& plan,
                                        const v1::GetSpanMarksRequest& request);

}  // namespace fabscope::diff
