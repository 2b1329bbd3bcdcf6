// Fetching and printing lists that come in pages.
#pragma once

#include <fmt/format.h>

#include "client/cli/render/render.h"
#include "client/cli/session.h"

namespace fabscope::cli {

template <typename Stub, typename Request, typename Response>
using ListMethod = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

// Hands `take` the pages of a list up to `limit` items, or all if that is 0, and tells the user if
// there are more. `count_of` counts a page's items.
template <typename Stub, typename Request, typename Response, typename Take>
absl::Status TakeUpToLimit(Session& session, ListMethod<Stub, Request, Response> method,
                           Request request, int limit, int (Response::*count_of)() const,
                           const Take& take) {
  // A page is in memory several times over while it is printed.
  constexpr int kLargestPage = 10'000;
  int wanted = limit > 0 ? limit : INT32_MAX;
  bool has_more = false;
  request.set_page_size(std::min(wanted, kLargestPage));
  RETURN_IF_ERROR(session.server().ForEachPage(method, std::move(request), [&](Response& page) {
    has_more = !page.next_page_token().empty();
    if (limit > 0) wanted -= (page.*count_of)();
    take(page);
    return std::min(wanted, kLargestPage);
  }));
  if (has_more) Tell(fmt::format("note: there are more than these {}; --limit 0 lists all", limit));
  return absl::OkStatus();
}

template <typename Response>
void AppendPage(const Response& page, Response& list) {
  list.MergeFrom(page);
  list.set_next_page_token(page.next_page_token());
}

// The same into one response.
template <typename Stub, typename Request, typename Response>
absl::StatusOr<Response> CallUpToLimit(Session& session, ListMethod<Stub, Request, Response> method,
                                       Request request, int limit,
                                       int (Response::*count_of)() const) {
  Response list;
  RETURN_IF_ERROR(TakeUpToLimit(session, method, std::move(request), limit, count_of,
                                [&](const Response& page) { AppendPage(page, list); }));
  return list;
}

template <typename Response>
struct ListView {
  int (Response::*count_of)() const;
  // Of a page, or of all pages merged.
  std::function<Report(Response&)> report_of;
  // Whether the list has only one table, by its first page. Absent if it always has.
  std::function<bool(const Response&)> has_one_table;
};

// Prints a list. One table of CSV goes out a page at a time, and so takes no memory however long it
// is. The other formats need all rows before the first.
template <typename Stub, typename Request, typename Response>
absl::Status PrintList(Session& session, ListMethod<Stub, Request, Response> method,
                       Request request, int limit,
                       const std::type_identity_t<ListView<Response>>& view) {
  Response list;
  bool is_first = true;
  bool streams = false;
  const auto take = [&](Response& page) {
    if (is_first)
      streams = session.format() == "csv" && (!view.has_one_table || view.has_one_table(page));
    if (!streams) {
      AppendPage(page, list);
    } else if (is_first) {
      session.Print(page, view.report_of(page));
    } else {
      const Report report = view.report_of(page);
      for (const v1::Table& table : report.tables) fmt::print("{}", RenderCsvRows(table));
    }
    is_first = false;
  };
  RETURN_IF_ERROR(TakeUpToLimit(session, method, std::move(request), limit, view.count_of, take));
  if (!streams) session.Print(list, view.report_of(list));
  return absl::OkStatus();
}

}  // namespace fabscope::cli
