// Rules on xrt.ini, where the runtime passes over whatever it does not understand.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "present/xrt_settings.h"
#include "server/analysis/guidance/rule.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope::guidance {
namespace {

// By the runtime's build, since the tools' release may be another.
std::optional<XrtRelease> RuntimeRelease(const v1::Environment& environment) {
  constexpr std::array<XrtRelease, 11> kFromBuild2Dot1 = {20183, 20191, 20192, 20192, 20192, 20201,
                                                          20201, 20202, 20202, 20211, 20211};
  const std::vector<std::string_view> build = Split(environment.xrt_version(), '.');
  const int64_t minor = build.size() > 1 && build[0] == "2" ? ParseInt(build[1]).value_or(0) : 0;
  if (minor > std::ssize(kFromBuild2Dot1) && minor < 1000)
    return 20211 + (minor - 11) / 2 * 10 + (minor - 11) % 2;
  if (minor > 0 && minor <= std::ssize(kFromBuild2Dot1)) return kFromBuild2Dot1[minor - 1];
  const std::optional<double> tools = ParseDouble(environment.tool_version().substr(0, 6));
  return tools > 2000 ? std::optional(std::llround(*tools * 10)) : std::nullopt;
}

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
