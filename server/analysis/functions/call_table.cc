#include <algorithm>
#include <map>

#include "server/analysis/functions/functions.h"

namespace fabscope {
namespace {

// The calls into and out of each function of one profile, but for those of itself.
class CallIndex {
 public:
  explicit CallIndex(const CallProfile& profile)
      : profile_(profile), parents_(profile.functions_size()), children_(profile.functions_size()) {
    for (const CallProfile::Call& call : profile.calls()) {
      if (call.caller() == call.callee()) continue;
      parents_[call.callee()].push_back(&call);
      children_[call.caller()].push_back(&call);
    }
  }

  int64_t RowCount(const FunctionRef& function) const {
    return (function.stored().cycle() > 0 ? 2 : 1) + std::ssize(parents_[function.index]) +
           std::ssize(children_[function.index]);
  }

  std::vector<v1::CallRow> RowsOf(const FunctionRef& function) {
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
    if (own.cycle() > 0) DescribeWhole(UnitOf(own), add(v1::RELATION_CYCLE, UnitOf(own)));
    for (const v1::Relation relation : {v1::RELATION_PARENT, v1::RELATION_CHILD}) {
      const bool upward = relation == v1::RELATION_PARENT;
      Calls& calls = (upward ? parents_ : children_)[function.index];
      std::ranges::stable_sort(calls, std::greater(), [](const CallProfile::Call* call) {
        return std::pair(call->self_time() + call->child_time(), call->count());
      });
      for (const CallProfile::Call* call : calls) {
        const int32_t other = upward ? call->caller() : call->callee();
        DescribeCall(*call, add(relation, profile_.functions(other)));
        rows.back().set_id(function.id - function.index + other);
      }
    }
    return rows;
  }

 private:
  using Calls = std::vector<const CallProfile::Call*>;

  // What a caller outside sees: the function, or all of its cycle.
  const CallProfile::Function& UnitOf(const CallProfile::Function& function) const {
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

  void DescribeCall(const CallProfile::Call& call, v1::CallRow& row) const {
    const CallProfile::Function& callee = profile_.functions(call.callee());
    row.set_calls(call.count());
    if (callee.cycle() > 0 && callee.cycle() == profile_.functions(call.caller()).cycle()) return;
    row.set_callee_calls(UnitOf(callee).calls());
    SetTimes(call.self_time(), call.child_time(), row);
  }

  const CallProfile& profile_;
  std::vector<Calls> parents_;
  std::vector<Calls> children_;
};

}  // namespace

void VisitCallRows(const std::vector<FunctionRef>& functions, int64_t offset,
                   const std::function<bool(v1::CallRow)>& take) {
  std::map<const CallProfile*, CallIndex> indices;
  for (const FunctionRef& function : functions) {
    CallIndex& index = indices.try_emplace(function.profile, *function.profile).first->second;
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
