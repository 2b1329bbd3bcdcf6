// Enums as people write them: `hardware_emulation` for TARGET_HARDWARE_EMULATION.
#pragma once

#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/generated_enum_reflection.h>

#include "base/text.h"

namespace fabscope {

// "TARGET_" for v1::Target.
template <typename Enum>
std::string EnumPrefix() {
  const std::string& zero = google::protobuf::GetEnumDescriptor<Enum>()->value(0)->name();
  return zero.substr(0, zero.rfind('_') + 1);
}

// Empty for the unspecified value, and for one that this release does not know.
template <typename Enum>
std::string WordOf(Enum value) {
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(value);
  return known != nullptr && value != 0 ? Lower(known->name().substr(EnumPrefix<Enum>().size()))
                                        : "";
}

// For a sentence: `hardware emulation`.
template <typename Enum>
std::string PhraseOf(Enum value) {
  return absl::StrReplaceAll(WordOf(value), {{"_", " "}});
}

// The unspecified value for any other word.
template <typename Enum>
Enum EnumOfWord(const std::string& word) {
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByName(
      EnumPrefix<Enum>() + absl::AsciiStrToUpper(word));
  return static_cast<Enum>(known != nullptr ? known->number() : 0);
}

}  // namespace fabscope
