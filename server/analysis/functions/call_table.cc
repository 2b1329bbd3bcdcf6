#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "server/analysis/functions/functions.h"

namespace fabscope {
namespace {

// The rows of the calls, by the function at one of their ends. Recursion is left out.
class CallsByFunction {
 public:
  CallsByFunction(const CallProfile& profile, const google::protobuf::RepeatedField<int32_t>& ends)
      : firsts_(profile.functions_size() + 2), rows_(ends.size()) {
    const auto counts = [&](int row) {
      return profile.calls().callers(row) != profile.calls().callees(row);
    };
    for (int row = 0; row < ends.size(); ++row) firsts_[ends[row] + 2] += counts(row) ? 1 : 0;
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    for (int row = 0; row < ends.size(); ++row) {
      if (counts(row)) rows_[firsts_[ends[row] + 1]++] = row;
    }
  }

  std::span<const int> Of(int32_t function) const {
    return std::span(rows_).subspan(firsts_[function], firsts_[function + 1] - firsts_[function]);
  }

 private:
  std::vector<int> firsts_;
  std::vector<int> rows_;
};

class CallIndex {
 public:
  explicit CallIndex(const CallProfile& profile)
      : profile_(profile),
        calls_(profile.calls()),
        parents_(profile, calls_.callees()),
        children_(profile, calls_.callers()) {}

  int64_t RowCount(const FunctionRef& function) const {
    return (function.stored().cycle() > 0 ? 2 : 1) + std::ssize(parents_.Of(function.index)) +
           std::ssize(children_.Of(function.index));
  }

  std::vector<v1::CallRow> RowsOf(const FunctionRef& function) const {
    std::vector<v1::CallRow> rows;
    rows.reserve(RowCount(function));
    const auto add = [&](v1::Relation relation,
                         const CallProfile::Function& named) -> v1::CallRow& {
      v1::CallRow& row = rows.emplace_back();
      row.set_function(function.id);
      row.set_profile(profile_.about().name());
      row.set_relation(relation);
      row.set_name(named.name());
      row.set_cycle(named.cycle());
      return row;
    };
    const CallProfile::Function& own = function.stored();
    DescribeWhole(own, add(v1::RELATION_SELF, own));
    rows.back().set_id(function.id);
    if (own.cycle() > 0) DescribeWhole(CycleOrSelf(own), add(v1::RELATION_CYCLE, CycleOrSelf(own)));
    for (const v1::Relation relation : {v1::RELATION_PARENT, v1::RELATION_CHILD}) {
      const bool upward = relation == v1::RELATION_PARENT;
      const std::span<const int> unsorted = (upward ? parents_ : children_).Of(function.index);
      std::vector<int> calls(unsorted.begin(), unsorted.end());
      std::ranges::stable_sort(calls, std::greater(), [this](int call) {
        const auto [self, child] = TimesOf(call);
        return std::pair(self + child, calls_.counts(call));
      });
      for (const int call : calls) {
        const int32_t other = upward ? calls_.callers(call) : calls_.callees(call);
        DescribeCall(call, add(relation, profile_.functions(other)));
        rows.back().set_id(function.id - function.index + other);
      }
    }
    return rows;
  }

 private:
  // What a caller outside sees: the function, or all of its cycle.
  const CallProfile::Function& CycleOrSelf(const CallProfile::Function& function) const {
    return function.cycle() > 0 ? profile_.cycles(function.cycle() - 1) : function;
  }

  void SetTimes(double self, double child, v1::CallRow& row) const {
    if (!HasTimes(profile_)) return;
    row.set_self_time(self);
    row.set_child_time(child);
    const double whole = profile_.about().total_time();
    row.set_total_pct(whole > 0 ? 100 * (self + child) / whole : 0);
  }

  void DescribeWhole(const CallProfile::Function& function, v1::CallRow& row) const {
    if (function.has_calls()) row.set_calls(function.calls());
    row.set_recursive_calls(function.recursive_calls());
    SetTimes(function.self_time(), function.child_time(), row);
  }

  const CallProfile::Function& CalleeOf(int call) const {
    return CycleOrSelf(profile_.functions(calls_.callees(call)));
  }

  bool IsWithinCycle(int call) const {
    return &CalleeOf(call) == &CycleOrSelf(profile_.functions(calls_.callers(call)));
  }

  // The callee's own time, and its children's.
  std::pair<double, double> TimesOf(int call) const {
    if (!calls_.self_times().empty()) return {calls_.self_times(call), calls_.child_times(call)};
    if (IsWithinCycle(call)) return {0, 0};
    const CallProfile::Function& callee = CalleeOf(call);
    const double share =
        static_cast<double>(calls_.counts(call)) / static_cast<double>(callee.calls());
    return {share * callee.self_time(), share * callee.child_time()};
  }

  void DescribeCall(int call, v1::CallRow& row) const {
    row.set_calls(calls_.counts(call));
    if (IsWithinCycle(call)) return;
    row.set_callee_calls(CalleeOf(call).calls());
    const auto [self, child] = TimesOf(call);
    SetTimes(self, child, row);
  }

  const CallProfile& profile_;
  const CallProfile::Calls& calls_;
  CallsByFunction parents_;
  CallsByFunction children_;
};

}  // namespace

void VisitCallRows(const std::vector<FunctionRef>& functions, int64_t offset,
                   const std::function<bool(v1::CallRow)>& take) {
  std::map<const CallProfile*, CallIndex> indices;
  for (const FunctionRef& function : functions) {
    const CallIndex& index = indices.try_emplace(function.profile, *function.profile).first->second;
    if (offset >= index.RowCount(function)) {
      offset -= index.RowCount(function);
      continue;
    }
    std::vector<v1::CallRow> own = index.RowsOf(function);
    for (size_t i = std::exchange(offset, 0); i < own.size(); ++i) {
      if (!take(std::move(own[i]))) return;
    }
  }
}

}  // namespace fabscope
