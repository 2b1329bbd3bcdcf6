// Reads xrt.ini with the parser that XRT uses.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace fabscope {

struct XrtIni {
  // By `Section.key`. Of a dropped file, what its lines would have said.
  std::map<std::string, std::string> settings;
  // Why XRT ignores the whole file; empty if it does not.
  std::string drop_reason;
};

XrtIni ParseXrtIni(std::span<const std::string_view> lines);

}  // namespace fabscope
