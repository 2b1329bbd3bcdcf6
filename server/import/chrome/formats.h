#pragma once

#include "server/import/format.h"

namespace fabscope::chrome {

extern const Format kTraceJson;

}  // namespace fabscope::chrome
