// The text of MLIR as a tree of operations. What each means is left to its readers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <re2/re2.h>

namespace fabscope::aie {

struct MlirOp {
  // Without comments, and up to its region.
  std::string text;
  // Such as "%tile_0_2"; empty if it has none.
  std::string result;
  // In lower case and without underscores, in which releases differ: "aie.uselock". A block's label
  // is an operation too, such as "^bb1".
  std::string name;
  std::vector<MlirOp> body;
};

struct MlirFile {
  // Each `aie.device`. Until 2023 a design had none, and then this is the whole module.
  std::vector<const MlirOp*> Devices() const;

  MlirOp root;
  // Every bracket and region was closed, and none lay deeper than was allowed.
  bool is_whole = true;
};

MlirFile ParseMlir(std::string_view text, int64_t most_nesting);

// For a pattern in which % and @ stand for the name of a value and of a symbol, with that sign.
// Spaces stand for any white space, and letter case does not count.
class MlirPattern : public RE2 {
 public:
  explicit MlirPattern(std::string_view pattern);
};

// The first group of each match.
std::vector<std::string> AllMatches(const std::string& text, const RE2& pattern);

// Calls `visit` for each operation within `op`, in the order of the text.
template <typename Visit>
void ForEachOpIn(const MlirOp& op, const Visit& visit) {
  for (const MlirOp& inner : op.body) {
    visit(inner);
    ForEachOpIn(inner, visit);
  }
}

}  // namespace fabscope::aie
