// Rules on xrt.ini, where the runtime passes over whatever it does not understand.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "present/xrt_settings.h"
#include "server/analysis/guidance/rule.h"
#include "server/catalog/capture_advice.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope::guidance {
namespace {

std::vector<SettingVerdict> JudgeSettingsOf(const Profile& profile) {
  const v1::Environment& environment = profile.environment();
  const auto& requested = environment.requested_settings();
  const v1::Diagnostic* dropped = FindDiagnostic(profile, kDroppedSettings);
  std::vector<SettingVerdict> verdicts =
      JudgeSettings({requested.begin(), requested.end()}, RuntimeRelease(environment),
                    {environment.settings().begin(), environment.settings().end()});
  for (SettingVerdict& verdict : verdicts) {
    if (dropped != nullptr) verdict.why_ineffective = dropped->message();
  }
  return verdicts;
}

Observations ObserveIneffectiveKeys(const Facts& facts) {
  Observations all;
  for (const SettingVerdict& verdict : JudgeSettingsOf(facts.profile))
    all.push_back({verdict.line, verdict.why_ineffective.empty() ? 0 : 1, verdict.why_ineffective});
  return all;
}

Observations ObserveDeprecatedKeys(const Facts& facts) {
  if (!RuntimeRelease(facts.profile.environment())) return {};
  Observations all;
  for (const SettingVerdict& verdict : JudgeSettingsOf(facts.profile)) {
    if (verdict.why_ineffective.empty())
      all.push_back({verdict.line, verdict.why_deprecated.empty() ? 0 : 1, verdict.why_deprecated});
  }
  return all;
}

}  // namespace

std::span<const Rule> SettingRules() {
  using enum v1::Operator;
  static constexpr Rule kRules[] = {
      {.id = "INI_INEFFECTIVE",
       .title = "Setting of xrt.ini without effect",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 0,
       .fix = "Correct or remove the line.",
       .lacking = "No xrt.ini with a profiling key was uploaded.",
       .observe = ObserveIneffectiveKeys},
      {.id = "INI_DEPRECATED",
       .title = "Deprecated setting of xrt.ini",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 0,
       .fix = "Use the newer key before a later release drops this one.",
       .lacking = "This needs an xrt.ini with a profiling key, and the runtime's release.",
       .observe = ObserveDeprecatedKeys},
  };
  return kRules;
}

}  // namespace fabscope::guidance
