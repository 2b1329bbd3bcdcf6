// aie_event_timestamps.bin, whose header has the generation and the clock that XRT's trace lacks.
#include <bit>

#include "base/byte_reader.h"
#include "base/status.h"
#include "server/import/aie/array_facts.h"
#include "server/import/aie/formats.h"
#include "server/import/import.h"

namespace fabscope::aie {
namespace {

std::optional<Identity> RecogniseTimestamps(const FileHead& head) {
  if (!head.bytes.starts_with("AMD AIE DATA 01")) return std::nullopt;
  return Identity{.role = FileRole::kContext, .stage = ReadStage::kBuild, .slot = "timestamps"};
}

absl::Status ReadTimestamps(Import& import, std::span<const size_t> files) {
  ASSIGN_OR_RETURN(const std::string head, import.Head(files.front()));
  ByteReader header(head);
  // The signature and the device's name.
  header.Bytes(64);
  const auto generation = static_cast<double>(header.Number(4));
  // The file's type and version, and padding.
  header.Bytes(12);
  const auto clock_mhz = std::bit_cast<double>(header.Number(8));
  if (header.overran())
    return Fail(v1::ERROR_REASON_UNREADABLE_FILE, "it ends inside its header; copy it again");
  SetGeneration(generation, *import.profile().mutable_array());
  SetClock(clock_mhz, *import.profile().mutable_array());
  return absl::OkStatus();
}

}  // namespace

const Format kTimestamps{.id = "aie_timestamps",
                         .title = "AI Engine time stamps",
                         .recognise = RecogniseTimestamps,
                         .read = ReadTimestamps};

}  // namespace fabscope::aie
