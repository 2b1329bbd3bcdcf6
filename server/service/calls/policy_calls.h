#pragma once

#include "fabscope/v1/policy.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::Policy> GetPolicy(const Call& call, const v1::GetPolicyRequest& request);
absl::StatusOr<v1::Policy> UpdatePolicy(const Call& call, const v1::UpdatePolicyRequest& request);

}  // namespace fabscope
