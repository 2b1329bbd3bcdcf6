#include "server/service/admission.h"

#include <algorithm>

namespace fabscope {
namespace {

static_assert(static_cast<int>(v1::Admission::NEEDS_READ) == v1::ROLE_READ &&
              static_cast<int>(v1::Admission::NEEDS_UPLOAD) == v1::ROLE_UPLOAD &&
              static_cast<int>(v1::Admission::NEEDS_ADMIN) == v1::ROLE_ADMIN);

// `path` is the names of fields, joined by dots. An empty message counts as unset.
bool SetsField(const google::protobuf::Message& message, const std::string& path) {
  const size_t dot = path.find('.');
  const auto* field = message.GetDescriptor()->FindFieldByName(path.substr(0, dot));
  // A slip in a .proto must not lift a bound.
  if (field == nullptr) return true;
  const google::protobuf::Reflection& fields = *message.GetReflection();
  if (field->is_repeated()) return fields.FieldSize(message, field) > 0;
  if (field->message_type() == nullptr) return fields.HasField(message, field);
  const google::protobuf::Message& part = fields.GetMessage(message, field);
  return dot == std::string::npos ? part.ByteSizeLong() > 0 : SetsField(part, path.substr(dot + 1));
}

}  // namespace

const v1::Admission& AdmissionOf(const google::protobuf::MethodDescriptor& method) {
  return method.options().GetExtension(v1::admission);
}

v1::Role RoleNeededFor(const google::protobuf::MethodDescriptor& method) {
  const v1::Admission::Needs needs = AdmissionOf(method).needs();
  return needs == v1::Admission::NEEDS_UNSPECIFIED ? v1::ROLE_ADMIN : static_cast<v1::Role>(needs);
}

v1::Admission::Cost CostOfCall(const google::protobuf::MethodDescriptor& method,
                               const google::protobuf::Message& request) {
  const v1::Admission& admission = AdmissionOf(method);
  const auto is_set = [&request](const std::string& path) { return SetsField(request, path); };
  const bool is_costly =
      admission.costly_fields().empty() || std::ranges::any_of(admission.costly_fields(), is_set);
  return is_costly ? admission.cost() : v1::Admission::COST_UNSPECIFIED;
}

}  // namespace fabscope
