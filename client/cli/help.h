// How `--help` is laid out.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

namespace fabscope::cli {

// Something that a user wants to do, with its commands in the order in which they are needed.
struct Task {
  std::string heading;
  std::vector<std::string> commands;
};

// Every command is in exactly one.
std::span<const Task> Tasks();

std::shared_ptr<CLI::Formatter> MakeHelpFormatter();

}  // namespace fabscope::cli
