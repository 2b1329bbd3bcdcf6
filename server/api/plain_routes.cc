#include "server/api/plain_routes.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/status.h"
#include "base/text.h"

namespace fabscope {
namespace {

// A browser sends a host's cookies to all its ports, so each server needs a name of its own.
std::string CookiePrefix(const HttpRequest& request) {
  return fmt::format("fabscope_{}=", ParseInt(Split(request.host, ':').back()).value_or(0));
}

HttpAnswer PlainText(unsigned status, std::string text) {
  return {status, {{"Content-Type", "text/plain; charset=utf-8"}}, std::move(text)};
}

// A cookie also serves the links that download, and no script can read it. It proves nothing by
// itself: every call checks the token in it. Without a token, this signs out.
HttpAnswer KeepToken(const HttpRequest& request) {
  constexpr int kMonthInSeconds = 30 * 24 * 3600;
  std::string_view secret = request.authorization;
  ConsumePrefix(secret, "Bearer ");
  if (!std::ranges::all_of(secret, [](char c) { return absl::ascii_isalnum(c) || c == '_'; }))
    return ErrorAnswer(Fail(v1::ERROR_REASON_BAD_REQUEST, "that is not a token"));
  HttpAnswer answer = PlainText(200, "");
  answer.headers.emplace_back(
      "Set-Cookie", fmt::format("{}{}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}",
                                CookiePrefix(request), secret, secret.empty() ? 0 : kMonthInSeconds,
                                request.origin.starts_with("https:") ? "; Secure" : ""));
  return answer;
}

}  // namespace

std::optional<HttpAnswer> AnswerPlainRoute(const HttpRequest& request, const Telemetry& telemetry) {
  if (request.verb == "POST" && request.target == "/sign-in") return KeepToken(request);
  if (request.verb != "GET" && request.verb != "HEAD") return std::nullopt;
  const std::string_view path = request.target.substr(0, request.target.find('?'));
  if (path == "/healthz") return PlainText(200, "alive\n");
  if (path == "/readyz")
    return telemetry.ready() ? PlainText(200, "ready\n") : PlainText(503, "not ready\n");
  if (path == "/metrics") return PlainText(200, telemetry.Metrics());
  return std::nullopt;
}

std::string AuthorizationOf(const HttpRequest& request) {
  if (!request.authorization.empty()) return std::string(request.authorization);
  for (std::string_view cookie : Split(request.cookies, ';')) {
    cookie = Trim(cookie);
    if (ConsumePrefix(cookie, CookiePrefix(request))) return fmt::format("Bearer {}", cookie);
  }
  return "";
}

}  // namespace fabscope
