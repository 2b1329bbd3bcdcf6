#include "tests/e2e/harness.h"

#include <csignal>
#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace fabscope::testing {

void EndToEndTest::SetUp() {
  std::string name = std::filesystem::temp_directory_path() / "fabscope-test-XXXXXX";
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  folder_ = name;
  for (const char* setting :
       {"FABSCOPE_DATABASE", "FABSCOPE_PROJECT", "FABSCOPE_SPOOL", "FABSCOPE_TOKEN",
        "GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_HOME", "JENKINS_URL"})
    unsetenv(setting);
  if (const char* coordinator = std::getenv("FABSCOPE_TEST_COORDINATOR")) {
    StartOnCitus(coordinator);
  } else {
    StartServer();
  }
}

// The link puts the coordinator's socket where tests look for the private database's.
void EndToEndTest::StartOnCitus(const std::string& coordinator) {
  std::filesystem::create_directory(folder_ / "data");
  std::filesystem::create_directory_symlink(coordinator, folder_ / "data/postgres");
  // Citus has views in the schema `public`, so that stays.
  Sql(R"(SET client_min_messages = warning; DROP SCHEMA IF EXISTS reporting CASCADE;
      DROP SEQUENCE IF EXISTS test_versions CASCADE;
      SELECT format('DROP TABLE %I CASCADE', tablename) FROM pg_tables WHERE schemaname = 'public' \gexec
      SELECT format('DROP FUNCTION %s', oid::regprocedure) FROM pg_proc
      WHERE pronamespace = 'public'::regnamespace AND prorettype = 'trigger'::regtype \gexec)");
  setenv("FABSCOPE_DATABASE",
         ("user=fabscope dbname=postgres port=5432 host=" + coordinator).c_str(), 1);
  StartServer();
  const std::string distribute = "\\i '" FABSCOPE_SOURCE_DIR "/deploy/citus/distribute.sql'\n";
  Sql(distribute + distribute);
  ASSERT_EQ(Sql("SELECT count(DISTINCT table_name), count(DISTINCT nodename) FROM citus_shards"),
            "3|2\n");
}

void EndToEndTest::TearDown() {
  if (server_ > 0) StopServer(SIGTERM);
  if (!folder_.empty()) std::filesystem::remove_all(folder_);
}

Outcome EndToEndTest::Try(const std::string& script) {
  std::ofstream(folder_ / ".script") << fmt::format(
      "export PATH='{}':$PATH FABSCOPE_SERVER={} HTTP=http://{} SOURCE='{}' no_proxy=127.0.0.1\n"
      "SAMPLES=$SOURCE/deploy/samples\n{}\n",
      FABSCOPE_BIN_DIR, grpc_, http_, FABSCOPE_SOURCE_DIR, script);
  const int status =
      std::system(fmt::format("cd '{}' && bash -e -o pipefail .script >.out 2>.err </dev/null",
                              folder_.string())
                      .c_str());
  Outcome outcome{WEXITSTATUS(status)};
  for (const char* file : {".out", ".err"})
    outcome.output += (std::ostringstream() << std::ifstream(folder_ / file).rdbuf()).str();
  return outcome;
}

std::string EndToEndTest::Shell(const std::string& script) {
  const Outcome outcome = Try(script);
  EXPECT_EQ(outcome.exit_code, 0) << script << "\n" << outcome.output;
  return outcome.output;
}

std::string EndToEndTest::Refusal(const std::string& script) {
  const Outcome outcome = Try(script);
  EXPECT_EQ(outcome.exit_code, 2) << script << "\n" << outcome.output;
  return outcome.output;
}

std::string EndToEndTest::Sql(const std::string& statement) {
  return Shell(
      "psql -XAtq -h \"$PWD/data/postgres\" -p 5432 -U fabscope postgres <<'END'\n\\set "
      "ON_ERROR_STOP\n" +
      statement + "\nEND");
}

void EndToEndTest::StartServer(const std::vector<std::string>& more_flags) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const std::string data = folder_ / "data";
  std::vector<const char*> words = {"fabscope-server", "--data-dir", data.c_str(), "--grpc",
                                    grpc_.c_str(),     "--http",     http_.c_str()};
  for (const std::string& flag : more_flags) words.push_back(flag.c_str());
  words.push_back(nullptr);
  server_ = fork();
  if (server_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDOUT_FILENO);
    execv(FABSCOPE_BIN_DIR "/fabscope-server", const_cast<char* const*>(words.data()));
    _exit(127);
  }
  close(ends[1]);
  std::string line;
  for (char c = 0; read(ends[0], &c, 1) == 1 && c != '\n';) line += c;
  close(ends[0]);
  ASSERT_TRUE(RE2::FullMatch(line, R"(ready grpc=(\S+) http=(\S+))", &grpc_, &http_)) << line;
}

void EndToEndTest::StopServer(int signal) {
  int status = -1;
  kill(server_, signal);
  waitpid(std::exchange(server_, -1), &status, 0);
  EXPECT_TRUE(signal == SIGKILL || status == 0) << status;
}

bool EndToEndTest::Has(const std::string& tool) {
  const bool found = Try("command -v " + tool).exit_code == 0;
  EXPECT_TRUE(found || std::getenv("FABSCOPE_REQUIRE_TOOLS") == nullptr)
      << tool << " is not on PATH";
  return found;
}

}  // namespace fabscope::testing
