// The names of a network's layers, from dpu_timestamp_info.json of the Ryzen AI software.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "server/import/import.h"

namespace fabscope::aie {

// An id is a kind, a subgraph's key and an index, of ten bits each but for the first.
struct LayerId {
  explicit LayerId(int64_t id) : kind(id >> 20), key(id >> 10 & 1023), index(id & 1023) {}

  int64_t kind;
  int64_t key;
  int64_t index;
};

// Key and index.
using LayerKey = std::pair<int64_t, int64_t>;

struct LayerName {
  std::string name;
  std::string operation;
};

struct LayerNames {
  std::map<LayerKey, LayerName> layers;
  // By key.
  std::map<int64_t, std::string> subgraphs;
  // The key of the subgraph with which an inference begins.
  std::optional<int64_t> first_subgraph;
};

// Of the layers that were `timed`. Empty if the run has no file of names.
absl::StatusOr<LayerNames> ReadLayerNames(Import& import, const std::set<LayerKey>& timed);

}  // namespace fabscope::aie
