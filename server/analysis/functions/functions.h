// The flat profile and the call table.
#pragma once

#include <functional>
#include <vector>

#include "fabscope/v1/function.pb.h"
#include "present/table.h"
#include "server/model/trace.h"

namespace fabscope {

using stored::v1::CallProfile;

// One function of a run. The profile must outlive it.
struct FunctionRef {
  const CallProfile::Function& stored() const { return profile->functions(index); }
  // Its times are absent for a profile without samples.
  v1::Function Describe() const;

  const CallProfile* profile = nullptr;
  int32_t index = 0;
  int32_t id = 0;
};

bool HasTimes(const CallProfile& profile);

google::protobuf::RepeatedPtrField<v1::FunctionProfile> DescribeProfiles(const Profile& profile);

// In the query's order. A run without profiles is a NO_DATA error.
absl::StatusOr<std::vector<FunctionRef>> ChooseFunctions(const Profile& profile,
                                                         const v1::FunctionQuery& query);

// The `count` first in this order, of all that the run has.
std::vector<FunctionRef> TopFunctions(const Profile& profile, v1::FunctionOrder order,
                                      size_t count);

// The functions with the most self time: a table for each unit of time that the run has.
Tables TopFunctionTables(const Profile& profile, size_t count);

// Hands `take` the rows of these functions' call table, after the first `offset`, until it says no.
void VisitCallRows(const std::vector<FunctionRef>& functions, int64_t offset,
                   const std::function<bool(v1::CallRow)>& take);

}  // namespace fabscope
