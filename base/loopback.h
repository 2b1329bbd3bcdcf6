// Which addresses stay on this machine.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace fabscope {

// The host comes without brackets, and `localhost` as 127.0.0.1. The port is empty if there is
// none.
std::pair<std::string, std::string_view> SplitHostAndPort(std::string_view text);

// Takes a host without a port, as SplitHostAndPort gives it. Other names are not looked up.
bool IsLoopbackHost(const std::string& host);

// Takes HOST or HOST:PORT.
bool NamesLoopback(std::string_view address);

}  // namespace fabscope
