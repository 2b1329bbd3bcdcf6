#include "server/api/web_pages.h"

#include <absl/strings/str_replace.h>

#include "base/sha256.h"
#include "base/status.h"
#include "base/text.h"
#include "server/service/calls/guidance_calls.h"

// client/web/CMakeLists.txt embeds these, each with a NUL after it.
extern "C" const char kWebPage[], kWebScript[], kWebStyles[];

namespace fabscope {
namespace {

// Nothing loads from elsewhere, and no text can become a script or a style.
constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' "
    "data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

// It is part of the assets' paths, so that a browser can keep them for good.
const std::string& AssetVersion() {
  static const std::string kVersion =
      Sha256::HexOf(std::string(kWebScript) + kWebStyles).substr(0, 12);
  return kVersion;
}

HttpAnswer Asset(const char* type, const char* text) {
  return {.headers = {{"Content-Type", type}, {"Cache-Control", "max-age=31536000, immutable"}},
          .body = text};
}

}  // namespace

HttpAnswer AnswerWithPage(std::string_view path, std::string_view accept) {
  const std::string assets = "/assets/" + AssetVersion();
  if (path == assets + "/app.js") return Asset("text/javascript; charset=utf-8", kWebScript);
  if (path == assets + "/app.css") return Asset("text/css; charset=utf-8", kWebStyles);
  constexpr std::string_view kRules = "/rules/";
  if (path.starts_with(kRules) && !Contains(accept, "text/html")) {
    absl::StatusOr<std::string> text = RulePage(std::string(path.substr(kRules.size())));
    if (!text.ok()) return ErrorAnswer(text.status());
    return {.headers = {{"Content-Type", "text/plain; charset=utf-8"}}, .body = *std::move(text)};
  }
  if (path != "/" && !path.starts_with("/projects/") && !path.starts_with(kRules))
    return ErrorAnswer(
        Fail(v1::ERROR_REASON_NOT_FOUND,
             "there is no method or page {}; a method's path is /fabscope.v1.SERVICE/METHOD",
             Excerpt(path)));
  return {.headers = {{"Content-Type", "text/html; charset=utf-8"},
                      {"Content-Security-Policy", kContentPolicy},
                      {"Referrer-Policy", "same-origin"}},
          .body = absl::StrReplaceAll(kWebPage, {{"VERSION", AssetVersion()}})};
}

}  // namespace fabscope
