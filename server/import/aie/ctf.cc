// aiesimulator's CTF trace, which is recognised only to say what to use instead.
#include "server/import/aie/formats.h"

namespace fabscope::aie {
namespace {

std::optional<Identity> RecogniseCtf(const FileHead& head) {
  if (!head.bytes.starts_with("/* CTF 1.") && !head.bytes.starts_with("\xC1\x1F\xFC\xC1") &&
      !head.bytes.starts_with("\x57\x1D\xD1\x75"))
    return std::nullopt;
  return Identity{
      .role = FileRole::kUnsupported,
      .problem = "aiesimulator's CTF has no public schema; simulate with --dump-vcd instead"};
}

}  // namespace

const Format kCtf{
    .id = "aie_ctf", .title = "CTF trace", .recognise = RecogniseCtf, .is_last_resort = true};

}  // namespace fabscope::aie
