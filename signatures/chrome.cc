#include "signatures/built_in.h"

namespace fabscope {

SignatureRows ChromeSignatures() {
  return {
      {.format = "chrome_trace", .content = {R"(^\s*\[\s*\{)", R"("ph"\s*:\s*".")"}},
      JsonObjectWith(
          "chrome_trace",
          {R"re("(traceEvents|displayTimeUnit|systemTraceEvents)"\s*:|"stackFrames"\s*:\s*\{)re"}),
      // PyTorch puts pages of these before the events.
      JsonObjectWith("chrome_trace", {R"("schemaVersion"\s*:)", R"("deviceProperties"\s*:\s*\[)"}),
  };
}

}  // namespace fabscope
