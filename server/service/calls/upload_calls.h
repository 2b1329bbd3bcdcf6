// The use cases of v1::UploadService.
#pragma once

#include "fabscope/v1/upload.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::ListSignaturesResponse> ListSignatures(const Call& call,
                                                          const v1::ListSignaturesRequest& request);
absl::StatusOr<v1::PlanUploadResponse> PlanUpload(const Call& call,
                                                  const v1::PlanUploadRequest& request);
absl::StatusOr<v1::Upload> CreateUpload(const Call& call, const v1::CreateUploadRequest& request);
absl::StatusOr<google::protobuf::Empty> WritePiece(const Call& call,
                                                   const v1::WritePieceRequest& request);
absl::StatusOr<v1::FinishUploadResponse> FinishUpload(const Call& call,
                                                      const v1::FinishUploadRequest& request);

}  // namespace fabscope
