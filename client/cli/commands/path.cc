#include <fmt/format.h>

#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "fabscope/v1/path.grpc.pb.h"
#include "present/figures.h"

namespace fabscope::cli {
namespace {

absl::Status ShowCriticalPath(Session& session, const v1::GetCriticalPathRequest& request) {
  ASSIGN_OR_RETURN(const v1::CriticalPath path,
                   session.server().Call(&v1::PathService::Stub::GetCriticalPath, request));
  Report report{.lines = {path.text(), "", path.run()},
                .tables = {path.tables().begin(), path.tables().end()}};
  if (path.has_window()) {
    report.lines.back() +=
        fmt::format(", --from {} --to {}", ExactTime(path.window().start(), path.window().unit()),
                    ExactTime(path.window().end(), path.window().unit()));
  }
  for (const std::string& note : path.notes()) report.lines.push_back("Note: " + note);
  session.Print(path, report);
  return absl::OkStatus();
}

absl::Status ShowWhatIf(Session& session, const v1::GetWhatIfRequest& request) {
  ASSIGN_OR_RETURN(const v1::WhatIf answer,
                   session.server().Call(&v1::PathService::Stub::GetWhatIf, request));
  Report report{.lines = {answer.text()},
                .tables = {answer.tables().begin(), answer.tables().end()}};
  if (!answer.curve().empty()) {
    report.lines.push_back(answer.curve_text());
    v1::Table& curve = report.tables.emplace_back(
        MakeTable("curve", "Speed-ups of " + request.curve_kernel(), v1::SOURCE_TRACE,
                  {{"speed_up", "Speed-up"},
                   {"predicted_ms", "Predicted", "ms"},
                   {"gain_ms", "Gain", "ms"}}));
    for (const v1::CurvePoint& point : answer.curve())
      AddRow(curve,
             {point.speed_up(), point.predicted_ms(), answer.measured_ms() - point.predicted_ms()});
  }
  report.lines.insert(report.lines.end(), {"", answer.run() + ", with these assumptions:"});
  for (const std::string& assumption : answer.assumptions())
    report.lines.push_back("- " + assumption);
  session.Print(answer, report);
  return absl::OkStatus();
}

// "2" and "2x" alike. Each is checked, since two wrong ones can multiply to a right one.
double FactorOf(const std::string& option, std::string_view text) {
  ConsumeSuffix(text, "x");
  const std::optional<double> factor = ParseDouble(text);
  if (factor > 0) return *factor;
  throw CLI::ValidationError(
      option, fmt::format("'{}' is not a factor above 0, such as 2 or 0.5", Excerpt(text)));
}

std::pair<std::string, std::string> KernelAndValue(const std::string& option,
                                                   const std::string& text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos || equals == 0)
    throw CLI::ValidationError(
        option, fmt::format("'{}' is not a kernel and a number, such as vadd=2", Excerpt(text)));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void AddChangeOptions(CLI::App& command, v1::GetWhatIfRequest& request) {
  AddRepeatedOption(command, "--speed-up",
                    "Make a kernel, or with * all, so many times as fast; below 1 slows it",
                    [&request](const std::string& text) {
                      const auto [kernel, factor] = KernelAndValue("--speed-up", text);
                      request.mutable_speed_ups()->insert({kernel, 1.0}).first->second *=
                          FactorOf("--speed-up", factor);
                    })
      ->type_name("KERNEL=FACTOR");
  AddRepeatedOption(
      command, "--transfer-speed-up", "Make the host's transfers so many times as fast",
      [&request](const std::string& text) {
        const double before = request.has_transfer_speed_up() ? request.transfer_speed_up() : 1;
        request.set_transfer_speed_up(before * FactorOf("--transfer-speed-up", text));
      })
      ->type_name("FACTOR");
  AddRepeatedOption(command, "--units", "Give a kernel so many compute units",
                    [&request](const std::string& text) {
                      const auto [kernel, number] = KernelAndValue("--units", text);
                      const std::optional<int64_t> units = ParseInt(number);
                      if (!units)
                        throw CLI::ValidationError(
                            "--units", fmt::format("'{}' is not a whole number", Excerpt(number)));
                      (*request.mutable_units())[kernel] =
                          static_cast<int32_t>(std::clamp<int64_t>(*units, 0, INT32_MAX));
                    })
      ->type_name("KERNEL=N");
  command.add_flag_callback(
      "--overlap", [&request] { request.set_overlap(true); },
      "Move data and prepare the next run while the kernels work");
}

}  // namespace

void AddPathCommands(Commands& commands) {
  const auto path =
      commands.Add("critical-path", "Say what bounds a run: the chain of work that sets its length",
                   "radar/latest", ShowCriticalPath);
  AddRunArgument(path.command, "RUN", *path.flags.mutable_run());
  AddWindowOptions(path.command, *path.flags.mutable_window());

  const auto what_if = commands.Add("what-if", "Predict a run's length after a change",
                                    "radar/latest --speed-up fft=2 --overlap", ShowWhatIf);
  AddRunArgument(what_if.command, "RUN", *what_if.flags.mutable_run());
  AddChangeOptions(what_if.command, what_if.flags);
  AddTextOption(what_if.command, "--curve", "Also predict a range of speed-ups of this kernel",
                *what_if.flags.mutable_curve_kernel())
      ->type_name("KERNEL");
}

}  // namespace fabscope::cli
