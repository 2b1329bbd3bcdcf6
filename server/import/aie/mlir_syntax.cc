#include "server/import/aie/mlir_syntax.h"

#include <absl/strings/str_replace.h>

#include "base/text.h"

namespace fabscope::aie {
namespace {

RE2::Options MlirPatternOptions() {
  RE2::Options options(RE2::Latin1);
  options.set_case_sensitive(false);
  options.set_dot_nl(true);
  return options;
}

// A brace opens either a region or a list of attributes.
bool OpensAttributes(std::string_view rest) {
  constexpr size_t kLookAhead = 200;
  static const MlirPattern kAttributes(R"(^\{ (\}|[\w."]+ [=,}]))");
  return RE2::PartialMatch(rest.substr(0, kLookAhead), kAttributes);
}

class MlirParser {
 public:
  MlirParser(MlirFile& file, int64_t most_nesting)
      : file_(file), most_nesting_(most_nesting), regions_{&file.root} {}

  void Parse(std::string_view text) {
    while (!text.empty() && std::ssize(regions_) <= most_nesting_) text.remove_prefix(Take(text));
    EndStatement();
    file_.is_whole = regions_.size() == 1 && open_brackets_ == 0;
  }

 private:
  // Returns how many characters it has taken.
  size_t Take(std::string_view rest) {
    if (rest.starts_with("//")) return std::min(rest.find_first_of("\r\n"), rest.size());
    const char c = rest.front();
    if (c == '"') {
      const size_t length = std::min(rest.find_first_of("\"\r\n", 1), rest.size() - 1) + 1;
      statement_ += rest.substr(0, length);
      return length;
    }
    if (open_brackets_ == 0 && TakeOutsideBrackets(rest)) return 1;
    if (c == '(' || c == '[' || c == '{') ++open_brackets_;
    if ((c == ')' || c == ']' || c == '}') && open_brackets_ > 0) --open_brackets_;
    if (!statement_.empty() || (c != ' ' && c != '\t')) statement_ += c;
    return 1;
  }

  // False if the character belongs to the statement.
  bool TakeOutsideBrackets(std::string_view rest) {
    const char c = rest.front();
    const bool opens_region = c == '{' && !OpensAttributes(rest);
    const bool ends_label = c == ':' && statement_.starts_with('^');
    if (!opens_region && !ends_label && c != '}' && c != '\n' && c != '\r') return false;
    EndStatement();
    std::vector<MlirOp>& ops = regions_.back()->body;
    if (opens_region)
      regions_.push_back(ops.empty() || !ops.back().body.empty() ? &ops.emplace_back()
                                                                 : &ops.back());
    if (c == '}' && regions_.size() > 1) regions_.pop_back();
    return true;
  }

  void EndStatement() {
    static const MlirPattern kHead(R"(^(?:(%)[^=(\[{]*= )?"?([\w.^]+))");
    if (statement_.empty()) return;
    MlirOp& op = regions_.back()->body.emplace_back();
    op.text = std::exchange(statement_, {});
    RE2::PartialMatch(op.text, kHead, &op.result, &op.name);
    op.name = Lower(op.name);
    if (!op.name.starts_with('^')) std::erase(op.name, '_');
  }

  MlirFile& file_;
  int64_t most_nesting_;
  // The operations whose regions are open. Only the last one's list grows.
  std::vector<MlirOp*> regions_;
  int64_t open_brackets_ = 0;
  std::string statement_;
};

}  // namespace

MlirPattern::MlirPattern(std::string_view pattern)
    : RE2(absl::StrReplaceAll(AbslView(pattern),
                              {{"%", R"(%[\w.$-]+)"}, {"@", R"(@[\w.$-]+)"}, {" ", R"(\s*)"}}),
          MlirPatternOptions()) {}

std::vector<std::string> AllMatches(const std::string& text, const RE2& pattern) {
  std::vector<std::string> matches;
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) matches.push_back(match);
  return matches;
}

std::vector<const MlirOp*> MlirFile::Devices() const {
  std::vector<const MlirOp*> devices;
  ForEachOpIn(root, [&](const MlirOp& op) {
    if (op.name == "aie.device") devices.push_back(&op);
  });
  if (devices.empty()) devices.push_back(&root);
  return devices;
}

MlirFile ParseMlir(std::string_view text, int64_t most_nesting) {
  MlirFile file;
  MlirParser(file, most_nesting).Parse(text);
  return file;
}

}  // namespace fabscope::aie
