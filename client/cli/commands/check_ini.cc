#include <cmath>
#include <fstream>

#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "present/xrt_ini.h"
#include "present/xrt_settings.h"

namespace fabscope::cli {
namespace {

struct CheckIniFlags {
  std::string path;
  double release = 2025.2;
};

absl::StatusOr<XrtIni> ReadIniFile(const std::string& path) {
  constexpr size_t kMaxBytes = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string text(kMaxBytes + 1, '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  if (!file.is_open() || file.bad())
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "cannot read {}", path);
  if (text.size() > kMaxBytes)
    return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED, "{} is over 1 MiB, so it is no xrt.ini", path);
  return ParseXrtIni(Split(text, '\n'));
}

absl::Status CheckIni(Session& session, const CheckIniFlags& flags) {
  ASSIGN_OR_RETURN(const XrtIni ini, ReadIniFile(flags.path));
  v1::Table table =
      MakeTable("settings", fmt::format("For XRT {:.1f}", flags.release), v1::SOURCE_UNSPECIFIED,
                {{"setting", "Setting"}, {"effective", "Has effect"}, {"remark", "Remark"}});
  table.set_empty_reason("The file has no profiling key.");
  if (!ini.drop_reason.empty()) {
    AddRow(table, {"(all)", "no", WhyAllIsIgnored(ini.drop_reason)});
    session.SayNo();
  }
  for (const SettingVerdict& verdict :
       JudgeSettings(ini.settings, std::llround(10 * flags.release))) {
    const bool is_sound = verdict.why_ineffective.empty();
    AddRow(table, {verdict.line, is_sound && ini.drop_reason.empty() ? "yes" : "no",
                   is_sound ? verdict.why_deprecated : verdict.why_ineffective});
    if (!is_sound) session.SayNo();
  }
  session.Print(table, Report{.tables = {table}});
  return absl::OkStatus();
}

}  // namespace

void AddCheckIniCommand(Commands& commands) {
  const auto check =
      commands.Add("check-ini", "Check an xrt.ini before a run; exit with 1 on a fault",
                   "xrt.ini --release 2024.2", CheckIni);
  check.command.add_option("FILE", check.flags.path, "The xrt.ini")->required();
  check.command
      .add_option("--release", check.flags.release, "The release of XRT that will read it")
      ->check(CLI::Range(2016.0, 2100.0))
      ->capture_default_str();
}

}  // namespace fabscope::cli
