#pragma once

#include "server/import/family.h"

namespace fabscope::chrome {

const Family& TheFamily();

extern const Format kTraceJson;

// The details of a trace's identity.
struct Writer {
  bool is_fabscope = false;
};

}  // namespace fabscope::chrome
