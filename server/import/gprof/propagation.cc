#include "server/import/gprof/propagation.h"

#include <algorithm>
#include <span>
#include <vector>

#include <fmt/core.h>

namespace fabscope::gprof {
namespace {

using stored::v1::CallProfile;

// Tarjan's algorithm finishes each group of functions that call one another only after all that
// they call, which is the order that times need. It keeps its own stack, as call chains can be
// long.
class Propagator {
 public:
  explicit Propagator(CallProfile& profile)
      : profile_(profile), nodes_(profile.functions_size() + 1) {
    for (const int caller : profile.calls().callers()) ++nodes_[caller + 1].first_call;
    for (size_t i = 1; i < nodes_.size(); ++i) nodes_[i].first_call += nodes_[i - 1].first_call;
  }

  void Run() {
    for (int root = 0; root < profile_.functions_size(); ++root) {
      if (nodes_[root].visit == 0) Enter(root);
      while (!path_.empty()) Step();
    }
  }

 private:
  struct Node {
    int first_call = 0;
    int next_call = 0;
    int visit = 0;
    int earliest_reached = 0;
    bool finished = false;
  };

  CallProfile::Function& FunctionAt(int index) { return *profile_.mutable_functions(index); }

  void Enter(int function) {
    Node& node = nodes_[function];
    node.next_call = node.first_call;
    node.visit = node.earliest_reached = ++visits_;
    path_.push_back(function);
    open_.push_back(function);
  }

  void Step() {
    const int function = path_.back();
    Node& node = nodes_[function];
    if (node.next_call < nodes_[function + 1].first_call) {
      const int callee = profile_.calls().callees(node.next_call);
      if (nodes_[callee].visit == 0) return Enter(callee);
      if (!nodes_[callee].finished)
        node.earliest_reached = std::min(node.earliest_reached, nodes_[callee].earliest_reached);
      ++node.next_call;
      return;
    }
    path_.pop_back();
    if (node.earliest_reached != node.visit) return;
    const size_t first =
        std::find(open_.rbegin(), open_.rend(), function).base() - open_.begin() - 1;
    FinishGroup(std::span(open_).subspan(first));
    open_.resize(first);
  }

  void FinishGroup(std::span<const int> members) {
    int64_t inner_calls = 0;
    for (const int member : members) {
      for (int i = nodes_[member].first_call; i < nodes_[member + 1].first_call; ++i) {
        const int callee = profile_.calls().callees(i);
        if (nodes_[callee].finished) {
          ChargeToCaller(member, FunctionAt(callee), profile_.calls().counts(i));
        } else if (callee != member) {
          inner_calls += profile_.calls().counts(i);
        }
      }
    }
    for (const int member : members) nodes_[member].finished = true;
    if (members.size() == 1) return;
    CallProfile::Function& cycle = *profile_.add_cycles();
    cycle.set_cycle(profile_.cycles_size());
    cycle.set_name(fmt::format("<cycle {}>", cycle.cycle()));
    cycle.set_recursive_calls(inner_calls);
    cycle.set_calls(-inner_calls);
    for (const int member : members) {
      CallProfile::Function& function = FunctionAt(member);
      function.set_cycle(cycle.cycle());
      cycle.set_calls(cycle.calls() + function.calls());
      cycle.set_self_time(cycle.self_time() + function.self_time());
      cycle.set_child_time(cycle.child_time() + function.child_time());
    }
  }

  void ChargeToCaller(int index, const CallProfile::Function& function, int64_t count) {
    const CallProfile::Function& callee =
        function.cycle() > 0 ? profile_.cycles(function.cycle() - 1) : function;
    const double share = static_cast<double>(count) / static_cast<double>(callee.calls());
    CallProfile::Function& caller = FunctionAt(index);
    caller.set_child_time(caller.child_time() + share * (callee.self_time() + callee.child_time()));
  }

  CallProfile& profile_;
  // One more than there are functions, to end the calls of the last.
  std::vector<Node> nodes_;
  std::vector<int> path_;
  std::vector<int> open_;
  int visits_ = 0;
};

}  // namespace

void Propagate(CallProfile& profile) {
  const CallProfile::Calls& calls = profile.calls();
  for (int i = 0; i < calls.counts_size(); ++i) {
    CallProfile::Function& callee = *profile.mutable_functions(calls.callees(i));
    if (calls.callers(i) == calls.callees(i)) {
      callee.set_recursive_calls(calls.counts(i));
    } else {
      callee.set_calls(callee.calls() + calls.counts(i));
    }
  }
  Propagator(profile).Run();
}

}  // namespace fabscope::gprof
