// Options by the type of their value. CLI11's own would take any bytes for text, and 010 for 8.
#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "base/enum_words.h"

namespace fabscope::cli {

using TakeText = std::function<void(const std::string&)>;

// These refuse bytes that a request cannot carry as text.
CLI::Option* AddTextOption(CLI::App& command, const std::string& name,
                           const std::string& description, const TakeText& set);
CLI::Option* AddTextOption(CLI::App& command, const std::string& name,
                           const std::string& description, std::string& field);
// May be given many times, with one value each.
CLI::Option* AddRepeatedOption(CLI::App& command, const std::string& name,
                               const std::string& description, const TakeText& add);

// Drops the zeros before a whole number, and refuses anything else.
CLI::Validator Decimal();

template <std::integral Integer>
CLI::Option* AddIntegerOption(CLI::App& command, const std::string& name,
                              const std::string& description,
                              const std::function<void(Integer)>& set) {
  return command.add_option_function<Integer>(name, set, description)
      ->type_name("N")
      ->transform(Decimal());
}

// `words` are the values that it allows, as WordOf writes them.
template <typename Enum>
CLI::Option* AddEnumOption(CLI::App& command, const std::string& name,
                           const std::string& description, const std::vector<std::string>& words,
                           const std::function<void(Enum)>& set) {
  return AddTextOption(command, name, description,
                       [set](const std::string& word) { set(EnumOfWord<Enum>(word)); })
      ->type_name("")
      ->check(CLI::IsMember(words));
}

}  // namespace fabscope::cli
