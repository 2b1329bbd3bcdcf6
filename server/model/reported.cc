#include "server/model/reported.h"

#include "base/text.h"
#include "present/table.h"

namespace fabscope {

std::vector<Parameter> ParametersNamed(const Profile& profile, std::string_view key) {
  std::vector<Parameter> parameters;
  for (const RowView row : RowsOf(profile.reported_tables(), "parameters")) {
    if (EqualsIgnoringCase(row.Text("parameter"), key)) {
      parameters.push_back({row.Text("element"), row.Text("value")});
    }
  }
  return parameters;
}

std::optional<double> ReportedDurationMs(const Profile& profile) {
  const std::vector<Parameter> rows = ParametersNamed(profile, "APPLICATION_RUN_TIME_MS");
  return rows.empty() ? std::nullopt : ParseDouble(rows.back().value);
}

std::string_view WithoutDeviceIndex(std::string_view device) {
  const size_t dash = device.rfind('-');
  const bool numbered = dash != std::string_view::npos && ParseInt(device.substr(dash + 1));
  return numbered ? device.substr(0, dash) : device;
}

}  // namespace fabscope
