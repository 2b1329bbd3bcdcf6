// Runs the real programs: a server on its private PostgreSQL, and shell commands beside it.
// tests/faults/citus.sh puts a Citus cluster in the place of that database.
#pragma once

#include <filesystem>
#include <string>

#include <gmock/gmock.h>

#include "base/json.h"

namespace fabscope::testing {

struct Outcome {
  int exit_code = -1;
  // Standard output, then standard error.
  std::string output;
};

// Shell code that runs scripts/NAME.sh. Longer scripts live there, where shellcheck sees them.
inline std::string Script(const std::string& name) {
  return "source \"$SOURCE/tests/e2e/scripts/" + name + ".sh\"\n";
}

class EndToEndTest : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // Runs bash in the test's own folder, stopping at the first failure. The programs are on PATH,
  // FABSCOPE_SERVER and HTTP name the server, and SAMPLES and SOURCE are folders of the project.
  Outcome Try(const std::string& script);
  // Both return the output. The first expects success, and the second the exit code 2.
  std::string Shell(const std::string& script);
  std::string Refusal(const std::string& script);

  // Runs `fabscope ARGUMENTS --format json`.
  template <typename Message>
  Message Ask(const std::string& arguments) {
    Message message;
    EXPECT_EQ(FromJson(Shell("fabscope " + arguments + " --format json 2>/dev/null"), message),
              absl::OkStatus());
    return message;
  }

  // Runs psql on the private database.
  std::string Sql(const std::string& statement);

  // On the same ports as before, if it ran before.
  void StartServer(const std::vector<std::string>& more_flags = {});
  void StopServer(int signal);

  // Whether the tool is there. Where tools are required, its absence fails the test.
  bool Has(const std::string& tool);

  const std::filesystem::path& folder() const { return folder_; }

 private:
  void StartOnCitus(const std::string& coordinator);

  std::filesystem::path folder_;
  pid_t server_ = -1;
  std::string grpc_ = "127.0.0.1:0";
  std::string http_ = "127.0.0.1:0";
};

}  // namespace fabscope::testing
