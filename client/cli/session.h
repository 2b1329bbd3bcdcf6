// What every command works with: the server, and the way to print its answer.
#pragma once

#include <string>
#include <vector>

#include <CLI/App.hpp>

#include "base/table.h"
#include "client/cli/connection.h"
#include "fabscope/v1/diagnostic.pb.h"

namespace fabscope::cli {

struct SessionOptions {
  ConnectionOptions connection;
  std::string format = "table";
};

void AddSessionOptions(CLI::App& app, SessionOptions& options);

// An answer for people. In CSV the lines go to standard error, which keeps the output a table.
struct Report {
  void AddDiagnostics(const google::protobuf::RepeatedPtrField<v1::Diagnostic>& diagnostics);

  std::vector<std::string> lines;
  std::vector<v1::Table> tables;
};

class Session {
 public:
  explicit Session(const SessionOptions& options)
      : format_(options.format), connection_(options.connection) {}

  Connection& server() { return connection_; }
  const std::string& format() const { return format_; }

  // Prints `answer` if the format is JSON, and else `report`.
  void Print(const google::protobuf::Message& answer, const Report& report) const;

 private:
  std::string format_;
  Connection connection_;
};

// Writes lines to standard error.
void Tell(const std::string& message);

}  // namespace fabscope::cli
