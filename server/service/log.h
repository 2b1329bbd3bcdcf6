// The server's log: one event a line, as `key=value` pairs (logfmt), on standard error.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace fabscope {

struct LogField {
  LogField(std::string_view name, std::string_view text);
  LogField(std::string_view name, int64_t number);

  std::string pair;
};

void StartLog();

void LogInfo(std::string_view event, std::initializer_list<LogField> fields = {});
void LogWarning(std::string_view event, std::initializer_list<LogField> fields = {});
void LogError(std::string_view event, std::initializer_list<LogField> fields = {});

}  // namespace fabscope
