#include "server/analysis/diff/layer_changes.h"

#include <fmt/format.h>

#include "base/text.h"
#include "server/analysis/diff/phrases.h"

namespace fabscope::diff {

std::vector<v1::Finding> JudgeLayers(const Evidence& evidence) {
  constexpr size_t kNamedLayers = 3;
  std::vector<v1::Finding> findings;
  const auto add = [&](const NameChange& name, std::string_view title) {
    findings.push_back(
        MakeFinding("layer", name.name, EffectOfTime(name.median),
                    fmt::format("{} takes {} (median {}).", title, HowMuchLonger(name.median),
                                FromTo(name.median, v1::TIME_UNIT_CYCLES))));
  };
  std::vector<const NameChange*> changed;
  double all_layers = 0;
  int64_t unpaired = 0;
  for (const NameChange& name : evidence.names) {
    if (name.group->role == v1::TRACK_ROLE_INFERENCE && name.name == "inference" &&
        name.median.Exceeds(kSupportedRatio))
      add(name, "An inference");
    if (name.group->role != v1::TRACK_ROLE_LAYER) continue;
    unpaired += name.median.is_known() ? 0 : 1;
    all_layers += name.median.is_known() ? name.median.values[kBase] : 0;
    if (name.median.changed) changed.push_back(&name);
  }
  // Small layers vary by much of their own time, and it does not matter.
  std::erase_if(changed, [&](const NameChange* name) {
    return std::abs(name->median.difference()) < all_layers / 500;
  });
  std::ranges::stable_sort(changed, std::greater(), [](const NameChange* name) {
    return std::abs(name->median.difference());
  });
  for (size_t i = 0; i < std::min(changed.size(), kNamedLayers); ++i)
    add(*changed[i], "The layer " + changed[i]->name);
  std::vector<std::string> rest;
  if (changed.size() > kNamedLayers)
    rest.push_back(Counted(static_cast<int64_t>(changed.size() - kNamedLayers), "more layer") +
                   " changed.");
  if (unpaired > 0) rest.push_back(Counted(unpaired, "layer") + " ran in only one of the runs.");
  if (!rest.empty())
    findings.push_back(
        MakeFinding("layer", "", v1::EFFECT_NEUTRAL, fmt::format("{}", fmt::join(rest, " "))));
  return findings;
}

}  // namespace fabscope::diff
