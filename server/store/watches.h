// What each webhook has been told of each test.
#pragma once

#include "fabscope/stored/v1/watch.pb.h"
#include "server/store/webhooks.h"

namespace fabscope {

struct Watch {
  std::string project;
  int64_t webhook = 0;
  std::string test;
  // The test's, when this was read.
  int64_t version = 0;
  int64_t turn = 0;
  // Runs that were uploaded earlier are no news.
  int64_t start_us = 0;
  stored::v1::TestWatch state;
};

// Some of those whose test has changed, or whose time has come.
absl::StatusOr<std::vector<Watch>> SelectDueWatches(Database& database);

// Stores the state together with its notices, unless another server has taken this turn. Without a
// change to its test, the watch is next due at `due_seconds` from the epoch, or never.
absl::Status CommitWatch(Database& database, const Watch& watch, std::optional<int64_t> due_seconds,
                         const std::vector<Outgoing>& notices);

}  // namespace fabscope
