#include "server/service/calls/function_calls.h"

#include "base/status.h"
#include "present/function_table.h"
#include "server/analysis/functions/functions.h"
#include "server/service/bookmarks.h"
#include "server/service/open_run.h"
#include "server/service/request_checks.h"

namespace fabscope {
namespace {

constexpr int32_t kMaxFunctionsPerPage = 200'000;
constexpr size_t kMaxFunctionPageBytes = 16 << 20;

// Takes items until the page is full.
template <typename Item>
class PageFiller {
 public:
  PageFiller(const Page& page, google::protobuf::RepeatedPtrField<Item>& items)
      : page_(page), items_(items) {}

  // False if the item belongs to the next page.
  bool Add(Item item) {
    has_more_ = items_.size() == page_.size() || bytes_ > kMaxFunctionPageBytes;
    if (has_more_) return false;
    bytes_ += item.ByteSizeLong();
    *items_.Add() = std::move(item);
    return true;
  }

  std::string NextToken() const {
    return has_more_ ? page_.NextToken({page_.offset() + items_.size()}) : "";
  }

 private:
  const Page& page_;
  google::protobuf::RepeatedPtrField<Item>& items_;
  size_t bytes_ = 0;
  bool has_more_ = false;
};

Tables TablesOfPage(const v1::ListFunctionsResponse& page) { return FlatProfileTables(page); }
Tables TablesOfPage(const v1::ListCallsResponse& page) {
  return CallTables(page, /*indent=*/false);
}

struct FunctionsBookmark {
  // The functions point into it, and the cache may have dropped it since.
  std::weak_ptr<const Profile> profile;
  std::vector<FunctionRef> functions;
};

// What the two lists share. `fill` adds the page's items, and returns the next page's token.
template <typename Response, typename Request, typename Fill>
absl::StatusOr<Response> ListOfFunctions(const Call& call, const Request& request,
                                         const Fill& fill) {
  v1::SpanFilter patterns;
  *patterns.mutable_names() = request.query().patterns();
  RETURN_IF_ERROR(CheckSpanFilter(patterns, call.limits()));
  RETURN_IF_ERROR(CheckEnum(request.query().order()));
  ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(call, request.run()));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request, {run.import()}, kMaxFunctionsPerPage));
  const auto chosen = TakeBookmark<FunctionsBookmark>(call, page);
  if (chosen->profile.lock() != run.shared_profile) {
    chosen->profile = run.shared_profile;
    ASSIGN_OR_RETURN(chosen->functions, ChooseFunctions(run.profile(), request.query()));
  }
  Response response;
  *response.mutable_profiles() = DescribeProfiles(run.profile());
  response.set_next_page_token(fill(page, chosen->functions, response));
  LeaveBookmark(call, page, response.next_page_token(), chosen,
                chosen->functions.size() * sizeof(FunctionRef));
  if (request.with_tables()) *response.mutable_tables() = TablesOfPage(response);
  if (!page.is_first()) response.clear_profiles();
  return response;
}

}  // namespace

absl::StatusOr<v1::ListFunctionsResponse> ListFunctions(const Call& call,
                                                        const v1::ListFunctionsRequest& request) {
  return ListOfFunctions<v1::ListFunctionsResponse>(
      call, request,
      [](const Page& page, const std::vector<FunctionRef>& functions, auto& response) {
        PageFiller filler(page, *response.mutable_functions());
        for (size_t i = page.offset(); i < functions.size() && filler.Add(functions[i].Describe());)
          ++i;
        return filler.NextToken();
      });
}

absl::StatusOr<v1::ListCallsResponse> ListCalls(const Call& call,
                                                const v1::ListCallsRequest& request) {
  return ListOfFunctions<v1::ListCallsResponse>(
      call, request,
      [](const Page& page, const std::vector<FunctionRef>& functions, auto& response) {
        PageFiller filler(page, *response.mutable_rows());
        VisitCallRows(functions, page.offset(),
                      [&](v1::CallRow row) { return filler.Add(std::move(row)); });
        return filler.NextToken();
      });
}

}  // namespace fabscope
