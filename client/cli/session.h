// What every command works with: the server, and the way to print its answer.
#pragma once

#include <string>

#include <CLI/App.hpp>

#include "client/cli/connection.h"
#include "client/cli/render/report.h"
#include "client/cli/terminal.h"

namespace fabscope::cli {

inline constexpr int kExitNo = 1;
inline constexpr int kExitNoAnswer = 2;

struct SessionOptions {
  ConnectionOptions connection;
  std::string format = "table";
};

void AddSessionOptions(CLI::App& app, SessionOptions& options);

class Session {
 public:
  explicit Session(const SessionOptions& options)
      : format_(options.format), connection_(options.connection) {}

  Connection& server() { return connection_; }
  const std::string& format() const { return format_; }
  bool is_for_people() const { return format_ == "table" || format_ == "markdown"; }

  // Prints `answer` if the format is JSON, and else `report`.
  void Print(const google::protobuf::Message& answer, const Report& report) const;
  void PrintTable(const google::protobuf::Message& answer, v1::Table table) const;

  // The command worked, and its answer makes the program exit with 1.
  void SayNo() { exit_code_ = kExitNo; }
  // For an answer with another meaning. An error overrides it.
  void set_exit_code(int code) { exit_code_ = code; }
  int exit_code() const { return exit_code_; }
  void set_exit_code_of_errors(int code) { exit_code_of_errors_ = code; }
  int exit_code_of_errors() const { return exit_code_of_errors_; }

 private:
  std::string format_;
  Connection connection_;
  int exit_code_ = 0;
  int exit_code_of_errors_ = kExitNoAnswer;
};

}  // namespace fabscope::cli
