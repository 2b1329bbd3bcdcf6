#include "server/service/log.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "base/text.h"

namespace fabscope {
namespace {

void Log(spdlog::level::level_enum level, std::string_view event,
         std::initializer_list<LogField> fields) {
  std::string pairs;
  for (const LogField& field : fields) pairs += " " + field.pair;
  spdlog::log(level, "event={}{}", event, pairs);
}

}  // namespace

// Quoted and escaped, so that a name from an upload cannot forge a field or a line.
LogField::LogField(std::string_view name, std::string_view text)
    : pair(fmt::format("{}={:?}", name, ToText(text))) {}

LogField::LogField(std::string_view name, int64_t number)
    : pair(fmt::format("{}={}", name, number)) {}

void StartLog() {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("server"));
  spdlog::set_pattern("time=%Y-%m-%dT%H:%M:%S.%eZ level=%l %v", spdlog::pattern_time_type::utc);
}

void LogInfo(std::string_view event, std::initializer_list<LogField> fields) {
  Log(spdlog::level::info, event, fields);
}

void LogWarning(std::string_view event, std::initializer_list<LogField> fields) {
  Log(spdlog::level::warn, event, fields);
}

void LogError(std::string_view event, std::initializer_list<LogField> fields) {
  Log(spdlog::level::err, event, fields);
}

}  // namespace fabscope
