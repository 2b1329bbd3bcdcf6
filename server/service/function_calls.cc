#include "server/service/function_calls.h"

#include "base/status.h"
#include "server/analysis/functions/functions.h"
#include "server/service/open_run.h"
#include "server/service/paging.h"
#include "server/service/request_checks.h"

namespace fabscope {
namespace {

constexpr int32_t kMaxFunctionsPerPage = 10'000;

// What the two lists share. `fill` adds the page's items, and returns the next page's token.
template <typename Response, typename Request, typename Fill>
absl::StatusOr<Response> ListOfFunctions(const Call& call, const Request& request,
                                         const Fill& fill) {
  v1::SpanFilter patterns;
  *patterns.mutable_names() = request.query().patterns();
  RETURN_IF_ERROR(CheckSpanFilter(patterns, call.limits()));
  if (!v1::FunctionOrder_IsValid(request.query().order()))
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "there is no such order");
  ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(call, request.run()));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request, {run.import()}, kMaxFunctionsPerPage));
  ASSIGN_OR_RETURN(std::vector<FunctionRef> functions,
                   ChooseFunctions(run.profile, request.query()));
  Response response;
  if (page.is_first()) *response.mutable_profiles() = DescribeProfiles(run.profile);
  response.set_next_page_token(fill(page, functions, response));
  return response;
}

}  // namespace

absl::StatusOr<v1::ListFunctionsResponse> ListFunctions(const Call& call,
                                                        const v1::ListFunctionsRequest& request) {
  return ListOfFunctions<v1::ListFunctionsResponse>(
      call, request, [](const Page& page, std::vector<FunctionRef>& functions, auto& response) {
        std::string token = page.Cut(functions);
        for (const FunctionRef& function : functions)
          *response.add_functions() = function.Describe();
        return token;
      });
}

absl::StatusOr<v1::ListCallsResponse> ListCalls(const Call& call,
                                                const v1::ListCallsRequest& request) {
  return ListOfFunctions<v1::ListCallsResponse>(
      call, request,
      [](const Page& page, const std::vector<FunctionRef>& functions, auto& response) {
        std::vector<v1::CallRow> rows =
            ListCallRows(functions, page.offset(), page.size() + size_t{1});
        const bool has_more = page.Trim(rows);
        for (v1::CallRow& row : rows) *response.add_rows() = std::move(row);
        return has_more ? page.NextToken({page.offset() + page.size()}) : "";
      });
}

}  // namespace fabscope
