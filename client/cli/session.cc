#include "client/cli/session.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "base/json.h"

namespace fabscope::cli {

void AddSessionOptions(CLI::App& app, SessionOptions& options) {
  const std::string group = "Options of every command";
  app.add_option("--server", options.connection.server,
                 "The server's gRPC address, after grpcs:// for TLS")
      ->type_name("HOST:PORT")
      ->envname("FABSCOPE_SERVER")
      ->capture_default_str()
      ->group(group);
  app.add_option("--ca-file", options.connection.ca_file,
                 "Trust these certificates, not the system's")
      ->type_name("")
      ->envname("FABSCOPE_CA_FILE")
      ->check(CLI::ExistingFile)
      ->group(group);
  app.add_flag("--allow-plaintext", options.connection.allow_plaintext,
               "Send the token without TLS, since a proxy or tunnel protects the way")
      ->envname("FABSCOPE_ALLOW_PLAINTEXT")
      ->group(group);
  app.add_option("--format", options.format, "How to print the answer")
      ->type_name("")
      ->check(CLI::IsMember({"table", "json", "csv", "markdown", "dot", "junit"}))
      ->group(group);
  app.add_option("--timeout", options.connection.timeout_s,
                 "Give up a call to the server after this long")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e7).description(""))
      ->group(group);
  if (const char* token = std::getenv("FABSCOPE_TOKEN")) options.connection.token = token;
}

void Session::Print(const google::protobuf::Message& answer, const Report& report) const {
  if (format_ == "json") return fmt::print("{}", ToJson(answer, JsonLayout::kIndented));
  PrintReport(report, format_);
}

void Session::PrintTable(const google::protobuf::Message& answer, v1::Table table) const {
  Print(answer, Report::Of(std::move(table)));
}

}  // namespace fabscope::cli
