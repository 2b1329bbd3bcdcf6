#include "server/analysis/functions/functions.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "present/function_table.h"
#include "server/analysis/trace/selection.h"

namespace fabscope {
namespace {

std::vector<FunctionRef> AllFunctions(const Profile& profile) {
  std::vector<FunctionRef> functions;
  for (const CallProfile& calls : profile.call_profiles()) {
    for (int32_t i = 0; i < calls.functions_size(); ++i)
      functions.push_back({&calls, i, static_cast<int32_t>(functions.size())});
  }
  return functions;
}

// What is unknown sorts as less than zero.
double FigureToSortBy(const CallProfile::Function& function, v1::FunctionOrder order) {
  const auto calls = static_cast<double>(function.calls());
  const double total = function.self_time() + function.child_time();
  switch (order) {
    case v1::FUNCTION_ORDER_TOTAL:
      return total;
    case v1::FUNCTION_ORDER_CALLS:
      return function.has_calls() ? calls : -1;
    case v1::FUNCTION_ORDER_SELF_PER_CALL:
      return calls > 0 ? function.self_time() / calls : -1;
    case v1::FUNCTION_ORDER_TOTAL_PER_CALL:
      return calls > 0 ? total / calls : -1;
    default:
      return function.self_time();
  }
}

// Sorts the first `count`, and drops the rest.
void SortFunctions(std::vector<FunctionRef>& functions, v1::FunctionOrder order, size_t count) {
  using Key = std::tuple<int, double, int64_t, std::string_view, int32_t>;
  std::vector<std::pair<Key, FunctionRef>> keyed;
  keyed.reserve(functions.size());
  const bool by_name = order == v1::FUNCTION_ORDER_NAME;
  for (const FunctionRef& function : functions) {
    const CallProfile::Function& stored = function.stored();
    keyed.emplace_back(
        Key(function.profile->about().unit(), by_name ? 0 : -FigureToSortBy(stored, order),
            by_name ? 0 : -stored.calls(), stored.name(), function.id),
        function);
  }
  functions.resize(std::min(count, functions.size()));
  const auto end = keyed.begin() + std::ssize(functions);
  const auto key_of = &std::pair<Key, FunctionRef>::first;
  std::ranges::nth_element(keyed, end, {}, key_of);
  std::ranges::sort(keyed.begin(), end, {}, key_of);
  for (size_t i = 0; i < functions.size(); ++i) functions[i] = keyed[i].second;
}

}  // namespace

bool HasTimes(const CallProfile& profile) {
  return !profile.about().has_samples() || profile.about().samples() > 0;
}

v1::Function FunctionRef::Describe() const {
  const CallProfile::Function& own = stored();
  v1::Function function;
  function.set_id(id);
  function.set_profile(profile->about().name());
  function.set_name(own.name());
  function.set_symbol(own.symbol().empty() ? own.name() : own.symbol());
  function.set_file(own.file());
  function.set_line(own.line());
  function.set_address(own.address());
  if (own.has_calls()) function.set_calls(own.calls());
  function.set_recursive_calls(own.recursive_calls());
  function.set_cycle(own.cycle());
  if (!HasTimes(*profile)) return function;
  const double whole = profile->about().total_time();
  function.set_self_pct(whole > 0 ? 100 * own.self_time() / whole : 0);
  function.set_self_time(own.self_time());
  function.set_total_time(own.self_time() + own.child_time());
  if (own.calls() > 0) {
    function.set_self_time_per_call(function.self_time() / static_cast<double>(own.calls()));
    function.set_total_time_per_call(function.total_time() / static_cast<double>(own.calls()));
  }
  return function;
}

google::protobuf::RepeatedPtrField<v1::FunctionProfile> DescribeProfiles(const Profile& profile) {
  google::protobuf::RepeatedPtrField<v1::FunctionProfile> described;
  for (const CallProfile& calls : profile.call_profiles())
    (*described.Add() = calls.about()).set_function_count(calls.functions_size());
  return described;
}

absl::StatusOr<std::vector<FunctionRef>> ChooseFunctions(const Profile& profile,
                                                         const v1::FunctionQuery& query) {
  std::vector<std::string> names;
  for (const CallProfile& calls : profile.call_profiles()) names.push_back(calls.about().name());
  if (names.empty()) {
    return Fail(v1::ERROR_REASON_NO_DATA,
                "the run has no function profile; upload gmon.out with its ELF, or the "
                "profile_funct files of `aiesimulator --profile`");
  }
  if (!query.profile().empty() && std::ranges::count(names, query.profile()) == 0) {
    return Fail(v1::ERROR_REASON_NOT_FOUND, "the run has no profile '{}', only {}",
                Excerpt(query.profile()), ToText(fmt::format("{}", fmt::join(names, " ")), 500));
  }
  std::vector<FunctionRef> functions = AllFunctions(profile);
  std::erase_if(functions, [&](const FunctionRef& function) {
    const CallProfile::Function& stored = function.stored();
    const auto matches = [&](const std::string& text) {
      return query.patterns().empty() || MatchesAny(text, query.patterns());
    };
    return (query.has_id() && query.id() != function.id) ||
           (!query.profile().empty() && query.profile() != function.profile->about().name()) ||
           !(matches(stored.name()) || matches(stored.symbol()) ||
             matches(std::string(BaseName(stored.file()))));
  });
  SortFunctions(functions, query.order(), functions.size());
  if (query.reverse()) std::ranges::reverse(functions);
  return functions;
}

std::vector<FunctionRef> TopFunctions(const Profile& profile, v1::FunctionOrder order,
                                      size_t count) {
  std::vector<FunctionRef> functions = AllFunctions(profile);
  SortFunctions(functions, order, count);
  return functions;
}

Tables TopFunctionTables(const Profile& profile, size_t count) {
  v1::ListFunctionsResponse list;
  *list.mutable_profiles() = DescribeProfiles(profile);
  for (const FunctionRef& function : TopFunctions(profile, v1::FUNCTION_ORDER_SELF, count))
    *list.add_functions() = function.Describe();
  return FlatProfileTables(list);
}

}  // namespace fabscope
