// The use cases of v1::DiagramService.
#pragma once

#include "fabscope/v1/diagram.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::Diagram> GetDiagram(const Call& call, const v1::GetDiagramRequest& request);

}  // namespace fabscope
