// How a family writes its signatures.
//
// A signature decides what leaves the user's machine, and a format's recogniser what is read. So a
// signature takes every real file of its format, and as little else as a pattern can.
//
// Browsers backtrack: a repeated group must be able to match a text in one way only.
#pragma once

#include <string>
#include <vector>

#include "fabscope/v1/upload.pb.h"
#include "signatures/matcher.h"

namespace fabscope {

// As v1::Signature, in a form that can be written as a table.
struct SignatureRow {
  std::string format;
  std::string name;
  std::string unless_name;
  std::vector<std::string> content;
  bool ignore_case = false;
  int32_t head_bytes = kSignatureBytes;
  bool only_if_named = false;
  std::vector<std::string> beside_formats;
  bool or_alone = false;
  std::string withheld_reason;
  bool lists_files = false;
};
using SignatureRows = std::vector<SignatureRow>;

// Such files quote the lines by which logs and settings are known.
inline constexpr const char* kSourceOrProse =
    R"(\.(md|rst|adoc|html?|tex|[ch](c|h|pp|xx)?|cu|cl|py|ipynb|sh|bash|tcl|pl|rb|rs|go|java|[jt]sx?|)"
    R"(s?vh?|vhdl?|mk|cmake|ya?ml|patch|diff|env)$|^(makefile|readme|\.env))";

// The file's start, after what a spreadsheet may put first.
std::string Opens(std::string_view pattern);
// The whole first cell.
std::string Titled(std::string_view title);
std::string LineOpens(std::string_view pattern);

SignatureRow JsonObjectWith(std::string format, std::vector<std::string> members);
SignatureRow TableTitled(std::string format, std::string_view title);

// The same file with rows above its title. Prose may quote one, so `pattern` must be telling.
SignatureRow BelowOtherRows(std::string format, std::string_view pattern);

void AddSignatures(const SignatureRows& rows, v1::ListSignaturesResponse& list);

}  // namespace fabscope
