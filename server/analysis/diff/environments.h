// What differs in how two runs were built and set up.
#pragma once

#include <string>
#include <vector>

#include "fabscope/v1/environment.pb.h"
#include "present/table.h"
#include "server/analysis/diff/sides.h"

namespace fabscope::diff {

struct SetUpDifference {
  enum class Kind : uint8_t { kFact, kVersion, kRequestedSetting, kSettingInForce };

  Kind kind = Kind::kFact;
  // Such as "XRT version", or a setting's key.
  std::string item;
  // Empty where it is unknown or unset.
  Both<std::string> values;
};

std::vector<SetUpDifference> FindSetUpDifferences(Both<const v1::Environment*> environments);

v1::Table CompareEnvironments(Both<const v1::Environment*> environments);

// False also where the files cannot tell.
bool HaveSameXclbin(Both<const v1::Environment*> environments);

}  // namespace fabscope::diff
