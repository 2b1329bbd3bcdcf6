// HLS names a loop without a label after its source line and its ordinal in the function, as in
// `VITIS_LOOP_44_3`, or after the ordinal alone, and a module after its loop. So an edit above the
// loop renames both, and a new loop may take the name of an old one.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace fabscope::build {

struct LoopMarks {
  std::optional<double> ii;
  std::optional<double> trip_count;

  friend bool operator==(const LoopMarks&, const LoopMarks&) = default;
};

// By `MODULE/LOOP`.
using MarkedLoops = std::map<std::string, LoopMarks>;

struct LoopMatch {
  // By its earlier name, the later name of each loop that is clearly still there, or unchanged.
  std::map<std::string, std::string> later_names;
  // By each later loop that may or may not be an earlier one: of those, the one with the lowest II.
  std::map<std::string, std::string> possible_origins;
  // Those of them that are slower than that origin: by their II, or as they are not pipelined.
  std::set<std::string> may_be_worse;
};

// docs/reference/builds.md has the rules.
LoopMatch MatchLoops(const MarkedLoops& earlier, const MarkedLoops& later);

// The summary of 2020.2 calls a module by its instance, `grp_NAME_fu_12` or `NAME_U0`. Gives `name`
// back if it is no instance of a module.
std::string ModuleOfInstance(const std::string& name,
                             const std::function<bool(const std::string&)>& is_module);

}  // namespace fabscope::build
