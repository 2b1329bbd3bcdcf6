// Makes a kernel's figures one series, though it is renamed or gets other compute units.
#pragma once

#include <map>
#include <set>
#include <string>

#include "fabscope/v1/policy.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

struct SubjectChanges {
  bool IsPooled(const SeriesKey& key) const;
  // With each setting of a former subject repeated for the subject that it became.
  v1::Policy Carry(v1::Policy policy) const;

  // The newest name of each kernel that had another.
  std::map<std::string, std::string> renamed_kernels;
  // What each former subject became.
  std::map<std::string, std::string> successors;
  // The kernels whose units' figures were joined.
  std::set<std::string> pooled_kernels;
};

SubjectChanges AlignSubjects(RunHistory& history);

std::string RenameNote(const std::string& old_name, const std::string& new_name);

}  // namespace fabscope::history
