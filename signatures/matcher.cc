#include "signatures/matcher.h"

#include <algorithm>

#include "base/paths.h"
#include "base/text.h"

namespace fabscope {
namespace {

std::unique_ptr<RE2> CompilePattern(const std::string& pattern, bool ignore_case) {
  RE2::Options options(RE2::Latin1);
  options.set_case_sensitive(!ignore_case);
  options.set_log_errors(false);
  return std::make_unique<RE2>(pattern, options);
}

std::string TextToMatch(std::string_view head) {
  head = head.substr(0, kSignatureBytes);
  const bool is_utf16 = ConsumePrefix(head, "\xFF\xFE") || ConsumePrefix(head, "\xFE\xFF");
  ConsumePrefix(head, "\xEF\xBB\xBF");
  std::string text(head);
  if (is_utf16) std::erase(text, '\0');
  return text;
}

}  // namespace

SignatureMatcher::SignatureMatcher(const v1::ListSignaturesResponse& list) {
  for (const v1::Signature& signature : list.signatures()) {
    Compiled& compiled = signatures_.emplace_back();
    compiled.signature = signature;
    compiled.name = CompilePattern(signature.name_pattern(), /*ignore_case=*/true);
    if (!signature.unless_name_pattern().empty())
      compiled.unless_name = CompilePattern(signature.unless_name_pattern(), /*ignore_case=*/true);
    for (const std::string& pattern : signature.content_patterns())
      compiled.content.push_back(CompilePattern(pattern, signature.ignore_case()));
    if (compiled.unless_name != nullptr && !compiled.unless_name->ok()) signatures_.pop_back();
  }
}

const v1::Signature* SignatureMatcher::Match(std::string_view path, std::string_view head) const {
  const std::string name(BaseName(path));
  const std::string text = TextToMatch(head);
  const auto is_in_text = [&](const std::unique_ptr<RE2>& pattern) {
    return RE2::PartialMatch(text, *pattern);
  };
  for (const Compiled& compiled : signatures_) {
    if (!RE2::PartialMatch(name, *compiled.name)) continue;
    if (compiled.unless_name != nullptr && RE2::PartialMatch(name, *compiled.unless_name)) continue;
    if (std::ranges::all_of(compiled.content, is_in_text)) return &compiled.signature;
  }
  return nullptr;
}

}  // namespace fabscope
