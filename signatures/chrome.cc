#include "signatures/built_in.h"

namespace fabscope {

SignatureRows ChromeSignatures() {
  return {
      {.format = "chrome_trace",
       .content = {R"(^\s*\[\s*\{)", R"("ph"\s*:\s*"[A-Za-z()]")", R"re("(ts|pid)"\s*:)re"}},
      JsonObjectWith("chrome_trace", {R"("traceEvents"\s*:)"}),
      JsonObjectWith("chrome_trace",
                     {R"re(^\s*\{\s*"(displayTimeUnit|systemTraceEvents|stackFrames)"\s*:)re"}),
      // PyTorch puts pages of these before the events.
      JsonObjectWith("chrome_trace", {R"("schemaVersion"\s*:)", R"("deviceProperties"\s*:\s*\[)"}),
  };
}

}  // namespace fabscope
