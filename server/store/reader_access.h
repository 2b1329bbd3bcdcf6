// Lets a dashboard such as Grafana read the private PostgreSQL, as the role fabscope_reader.
#pragma once

#include <filesystem>

#include "server/store/database.h"

namespace fabscope {

// Makes the role if it is missing, and gives it the password in `password_file`. If there is no
// such file, it is made with a random one.
absl::Status AdmitReader(Database& database, const std::filesystem::path& password_file);

}  // namespace fabscope
