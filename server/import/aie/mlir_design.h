// What one device of an MLIR file declares, at either level: object FIFOs, or the flows, DMA rings
// and locks that they are lowered to.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "server/import/aie/mlir_syntax.h"

namespace fabscope::aie {

// An index into a design's tiles.
using TileIndex = size_t;

struct DesignTile {
  enum Kind : uint8_t { kInterface, kMemory, kCompute };

  Kind kind = kCompute;
  // Column and row; nothing for a logical tile that is not placed yet.
  std::optional<std::pair<int32_t, int32_t>> place;
  std::string handle;
  // Its `aie.core`, if it has one.
  const MlirOp* core = nullptr;
};

struct ObjectType {
  std::string text;
  // 0 if unknown.
  int64_t bytes = 0;
};

struct ObjectFifo {
  // "@in", or until mid-2023 a value such as "%in".
  std::string key;
  TileIndex producer = 0;
  std::vector<TileIndex> consumers;
  // One for all, or the producer's and then each consumer's.
  std::vector<int32_t> depths;
  ObjectType object;
  // Even between neighbours, it cannot share their memory.
  bool needs_dma = false;
};

// Passes data from some FIFOs, by key, on to others.
struct FifoLink {
  std::vector<std::string> from;
  std::vector<std::string> to;
};

// One direction of a DMA channel, or of a core's own stream.
struct Channel {
  TileIndex tile = 0;
  bool sends = false;
  int32_t number = 0;
  bool is_of_core = false;

  friend auto operator<=>(const Channel&, const Channel&) = default;
};

// An acquire or a release, of a lock or of a FIFO's objects.
struct LockUse {
  bool acquires = false;
  // A FIFO's key, or the signal: what an acquire waits for a release of. That is a lock, and in the
  // first generation its value too.
  std::string key;
  bool is_of_fifo = false;
  bool produces = false;
  int32_t objects = 1;
};

// What a DMA channel goes round.
struct DmaRing {
  // By their handles.
  std::set<std::string> buffers;
  ObjectType object;
  std::vector<LockUse> locks;
};

struct MlirDesign {
  // `device` must outlive this.
  explicit MlirDesign(const MlirOp& device);

  // Those in the operation's own text, in their order.
  std::vector<LockUse> LockUsesOf(const MlirOp& op) const;
  // The name of a buffer or a lock.
  std::string NameOf(const std::string& handle) const;

  // Of the device; empty if it has none.
  std::string name;
  bool is_first_generation = false;
  std::vector<DesignTile> tiles;
  std::vector<ObjectFifo> fifos;
  std::vector<FifoLink> links;
  std::vector<std::pair<TileIndex, TileIndex>> cascades;
  // The targets of each source.
  std::map<Channel, std::vector<Channel>> flows;
  std::map<Channel, DmaRing> rings;
  // The host's names for the interface's channels.
  std::map<Channel, std::string> host_names;
  // By handle.
  std::map<std::string, std::string> symbols;
  std::map<std::string, int32_t> initial_values;
};

// The function that an operation calls; empty if it is no call.
std::string CalleeOf(const MlirOp& op);

}  // namespace fabscope::aie
