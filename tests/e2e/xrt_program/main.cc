// A host program for the real XRT, which needs no card under its `noop` shim. It moves FRAMES
// buffers in and every other one out, and marks each frame. deploy/samples/README.md says how to
// run it.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <experimental/xrt_profile.h>
#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>

int main(int argc, char** argv) try {
  const long frames = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0;
  const xrt::device device(0);
  xrt::bo buffer(device, 64'000, 0);
  xrt::profile::user_event event;
  for (long frame = 0; frame < frames; ++frame) {
    const xrt::profile::user_range whole("frame", "One frame from start to end");
    buffer.sync(XCL_BO_SYNC_BO_TO_DEVICE);
    {
      const xrt::profile::user_range filter("filter", "Work on the host");
      std::this_thread::sleep_for(std::chrono::milliseconds(1 + frame % 3));
    }
    if (frame % 2 == 1) buffer.sync(XCL_BO_SYNC_BO_FROM_DEVICE);
    if (frame % 5 == 0) event.mark("key frame");
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
