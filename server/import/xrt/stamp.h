// What the start of one of the runtime's files says about the execution that wrote it.
#pragma once

#include <optional>
#include <vector>

#include "fabscope/v1/trace.pb.h"
#include "server/import/select/run_folders.h"

namespace fabscope::xrt {

// The details of an identity.
struct Stamp {
  std::optional<int64_t> process_id;
  // When it was written, in UTC and by the local clock. A file may give either or both.
  std::optional<int64_t> epoch_ms;
  std::optional<int64_t> local_ms;
  // How long before those times the run began, if that is known.
  std::optional<int64_t> lead_ms;
  // Of an index: it lists every file of the run that has no process id.
  bool lists_all = false;
};

inline Stamp StampOf(const InputFile& file) { return file.identity.DetailsAs<Stamp>(); }

// A trace's variant is the layer of the host's software that it shows.
inline v1::Layer LayerOf(const Identity& identity) {
  return static_cast<v1::Layer>(identity.variant);
}

// Joins the folders that hold different files of one process.
void JoinFoldersOfOneProcess(std::vector<RunFolder>& folders);

}  // namespace fabscope::xrt
