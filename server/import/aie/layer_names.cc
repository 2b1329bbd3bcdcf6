#include "server/import/aie/layer_names.h"

#include <fmt/format.h>

#include "base/status.h"
#include "server/import/aie/formats.h"
#include "server/import/aie/slots.h"

namespace fabscope::aie {
namespace {

// Shared by all layers that are not timed.
constexpr int64_t kUntimedIndex = 1023;

std::optional<Identity> RecogniseLayerNames(const FileHead& head) {
  const std::string_view start = head.start();
  if (!head.title.starts_with('{') || !Contains(start, "\"events\"") ||
      !Contains(start, "\"op_type\"") || !Contains(start, "\"start\""))
    return std::nullopt;
  return Identity{.role = FileRole::kContext, .stage = ReadStage::kBuild, .slot = "layers"};
}

LayerNames NamesAsWritten(const Json& root, const std::set<LayerKey>& timed) {
  LayerNames names;
  for (const Json& event : root["events"].Items()) {
    const LayerId id(static_cast<int64_t>(std::clamp(event["id"].Number().value_or(0), 0.0, 1e15)));
    if (!event["start"].IsTrue() || id.index == kUntimedIndex) continue;
    const std::string name = ToText(event["name"].Text(), 500);
    if (event["type"].Text() != "layer") {
      names.subgraphs[id.key] = name;
      continue;
    }
    names.layers[{id.key, id.index}] = {name, ToText(event["op_type"].Text(), 100)};
    const auto first_timed = timed.lower_bound({id.key, 0});
    if (!names.first_subgraph && first_timed != timed.end() && first_timed->first == id.key)
      names.first_subgraph = id.key;
  }
  return names;
}

// An upload that opens a subgraph has a name but no record, which puts the others one place off.
// Then the last name has no record either. Returns how many subgraphs show both signs.
int64_t ShiftNames(const std::set<LayerKey>& timed, std::map<LayerKey, LayerName>& layers) {
  std::map<int64_t, int64_t> last_indices;
  for (const auto& [key, name] : layers) last_indices[key.first] = key.second;
  std::set<int64_t> shifted;
  for (const auto& [key, last] : last_indices) {
    if (layers.contains({key, 0}) && layers.at({key, 0}).operation == "upload" &&
        !timed.contains({key, last}) && timed.contains({key, last - 1}))
      shifted.insert(key);
  }
  std::map<LayerKey, LayerName> corrected;
  for (auto& [key, name] : layers)
    corrected[{key.first, key.second - (shifted.contains(key.first) ? 1 : 0)}] = std::move(name);
  layers = std::move(corrected);
  return std::ssize(shifted);
}

// A metric's subject is the name, so two layers must not share one.
void MakeNamesDistinct(LayerNames& names) {
  std::map<std::string, int> uses;
  const auto make_distinct = [&uses](std::string& name) {
    if (const int count = ++uses[name]; count > 1) name += fmt::format(" #{}", count);
  };
  for (auto& [key, layer] : names.layers) make_distinct(layer.name);
  for (auto& [key, name] : names.subgraphs) make_distinct(name);
}

}  // namespace

absl::StatusOr<LayerNames> ReadLayerNames(Import& import, const std::set<LayerKey>& timed) {
  LayerNames names;
  for (size_t i = 0; i < import.set().files.size(); ++i) {
    const InputFile& file = import.file(i);
    if (file.format != &kLayerNames || file.verdict != Verdict::kRead) continue;
    const absl::Status status =
        import.WithJson(i, [&](const Json& root) { names = NamesAsWritten(root, timed); });
    if (ReasonOf(status) == v1::ERROR_REASON_UNREADABLE_FILE) {
      import.diagnostics().Count(kUnreadableFile, {file.path}, "{}", MessageOf(status));
      continue;
    }
    RETURN_IF_ERROR(status);
    if (const int64_t shifted = ShiftNames(timed, names.layers); shifted > 0) {
      import.diagnostics().Count(kShiftedNames, {file.path},
                                 "in {} the names were shifted by one place, as the upload that "
                                 "opens it has a name but no "
                                 "record; this is inferred, and no source confirms it",
                                 Counted(shifted, "subgraph"));
    }
    MakeNamesDistinct(names);
  }
  return names;
}

const Format kLayerNames{.id = "npu_layer_names",
                         .title = "names of NPU layers",
                         .recognise = RecogniseLayerNames,
                         .read = ReadLater};

}  // namespace fabscope::aie
