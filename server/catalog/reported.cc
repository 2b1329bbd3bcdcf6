#include "server/catalog/reported.h"

#include "base/text.h"
#include "present/table.h"
#include "server/catalog/xrt.h"

namespace fabscope {

std::vector<Parameter> ParametersNamed(const Profile& profile, std::string_view key) {
  std::vector<Parameter> parameters;
  for (const RowView row : RowsOf(profile.reported_tables(), table_id::kParameters)) {
    if (EqualsIgnoringCase(row.Text(column_id::kParameter), key)) {
      parameters.push_back({row.Text(column_id::kElement), row.Text(column_id::kValue)});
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
