#include "signatures/signature_row.h"

#include <fmt/core.h>

namespace fabscope {

// Empty rows may come first, and a spreadsheet may add quotes and a line that names its separator.
std::string Opens(std::string_view pattern) {
  return fmt::format(R"(^[\s",;]*(sep=[\s",;|]+)?({}))", pattern);
}

std::string Titled(std::string_view title) { return Opens(title) + R"([" ]*([,;|\t\r\n]|$))"; }

std::string LineOpens(std::string_view pattern) {
  return fmt::format(R"((^|[\r\n])[ \t]*({}))", pattern);
}

SignatureRow JsonObjectWith(std::string format, std::vector<std::string> members) {
  members.push_back(Opens(R"(\{)"));
  return {.format = std::move(format), .content = std::move(members)};
}

SignatureRow TableTitled(std::string format, std::string_view title) {
  return {.format = std::move(format), .content = {Titled(title)}, .ignore_case = true};
}

SignatureRow BelowOtherRows(std::string format, std::string_view pattern) {
  return {.format = std::move(format),
          .unless_name = kSourceOrProse,
          .content = {fmt::format(R"([\r\n]"?({}))", pattern)},
          .ignore_case = true};
}

void AddSignatures(const SignatureRows& rows, v1::ListSignaturesResponse& list) {
  for (const SignatureRow& row : rows) {
    v1::Signature& signature = *list.add_signatures();
    signature.set_format(row.format);
    signature.set_name_pattern(row.name);
    signature.set_unless_name_pattern(row.unless_name);
    signature.mutable_content_patterns()->Add(row.content.begin(), row.content.end());
    signature.set_ignore_case(row.ignore_case);
    signature.set_head_bytes(row.head_bytes);
    signature.set_only_if_named(row.only_if_named);
    signature.mutable_beside_formats()->Add(row.beside_formats.begin(), row.beside_formats.end());
    signature.set_or_alone(row.or_alone);
    signature.set_withheld_reason(row.withheld_reason);
    signature.set_lists_files(row.lists_files);
  }
}

}  // namespace fabscope
