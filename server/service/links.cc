#include "server/service/links.h"

#include <curl/curl.h>
#include <google/protobuf/util/json_util.h>

#include "base/paths.h"

namespace fabscope {
namespace {

std::string PercentEncoded(std::string_view text) {
  const std::string terminated(text);
  const std::unique_ptr<char, void (*)(void*)> encoded(
      curl_easy_escape(nullptr, terminated.c_str(), 0), curl_free);
  return encoded.get();
}

}  // namespace

std::string LinkToProject(const Call& call, const std::string& project) {
  return call.backend.web_address + "/projects/" + project;
}

std::string LinkToChanges(const Call& call, const std::string& project, const std::string& test) {
  return LinkToProject(call, project) + "/changes?test=" + PercentEncoded(test);
}

std::string LinkToCheck(const Call& call, const std::string& project,
                        v1::CheckRunsRequest request) {
  std::string link = LinkToProject(call, project) + "/check?";
  link += request.has_run() ? "run=" + PercentEncoded(BaseName(request.run()))
                            : "commit=" + PercentEncoded(request.commit());
  request.clear_parent();
  request.clear_candidate();
  std::string options;
  if (!google::protobuf::util::MessageToJsonString(request, &options).ok() || options == "{}")
    return link;
  return link + "&options=" + PercentEncoded(options);
}

}  // namespace fabscope
