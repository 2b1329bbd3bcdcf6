#pragma once

#include "fabscope/v1/project.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<google::protobuf::Empty> RenameProject(const Call& call,
                                                      const v1::RenameProjectRequest& request);
absl::StatusOr<google::protobuf::Empty> DeleteProject(const Call& call,
                                                      const v1::DeleteProjectRequest& request);
absl::StatusOr<v1::RenameInHistoryResponse> RenameInHistory(
    const Call& call, const v1::RenameInHistoryRequest& request);

}  // namespace fabscope
