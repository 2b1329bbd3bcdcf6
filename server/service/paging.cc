#include "server/service/paging.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "base/sha256.h"
#include "base/status.h"
#include "base/text.h"

namespace fabscope {
namespace {

constexpr size_t kScopeDigits = 12;

}  // namespace

absl::StatusOr<Page> Page::Read(int32_t size, const std::string& token,
                                const google::protobuf::MessageLite& request,
                                const std::vector<int64_t>& imports) {
  if (size < 0) return Fail(v1::ERROR_REASON_BAD_REQUEST, "page_size cannot be negative");
  Page page;
  page.size_ = size == 0 ? 100 : size;
  std::string scope = request.GetTypeName() + absl::StrJoin(imports, ",");
  {
    google::protobuf::io::StringOutputStream stream(&scope);
    google::protobuf::io::CodedOutputStream coded(&stream);
    // Otherwise the entries of a map come in any order.
    coded.SetSerializationDeterministic(true);
    request.SerializeToCodedStream(&coded);
  }
  page.digest_ = Sha256::HexOf(scope);
  page.token_ = token;
  std::string bytes;
  if (token.empty() ||
      (absl::WebSafeBase64Unescape(token, &bytes) && page.position_.ParseFromString(bytes) &&
       page.position_.scope() == page.digest_.substr(0, kScopeDigits) && IsText(page.text()))) {
    return page;
  }
  return Fail(v1::ERROR_REASON_BAD_REQUEST,
              "the page token belongs to another request, or the run was imported again; start "
              "from the first page");
}

std::string Page::NextToken(const std::vector<int64_t>& numbers, const std::string& text) const {
  stored::v1::PagePosition next;
  next.set_scope(digest_.substr(0, kScopeDigits));
  next.mutable_numbers()->Add(numbers.begin(), numbers.end());
  next.set_text(text);
  return absl::WebSafeBase64Escape(next.SerializeAsString());
}

}  // namespace fabscope
