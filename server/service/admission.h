// Reads what a method's .proto declares about who may call it, and about its cost.
#pragma once

#include "fabscope/v1/admission.pb.h"
#include "fabscope/v1/token.pb.h"

namespace fabscope {

const v1::Admission& AdmissionOf(const google::protobuf::MethodDescriptor& method);

v1::Role RoleNeededFor(const google::protobuf::MethodDescriptor& method);

v1::Admission::Cost CostOfCall(const google::protobuf::MethodDescriptor& method,
                               const google::protobuf::Message& request);

}  // namespace fabscope
