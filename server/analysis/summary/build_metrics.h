#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "server/model/build.h"

namespace fabscope::build {

// A figure may be unknown.
using TakeFigure =
    std::function<void(std::string_view metric, std::string_view subject, std::optional<double>)>;

// Leaves out stale co-simulations.
void ListMetrics(const BuildFacts& build, const TakeFigure& take);

// Of the loops of one name. Each figure is unknown unless they all agree.
struct LoopFigures {
  std::optional<double> ii;
  std::optional<double> trip_count;
  // The first of them.
  const Pipeline* pipeline = nullptr;
  bool is_function = false;
};

// By `MODULE/LOOP`, and pipelined functions by their names.
std::map<std::string, LoopFigures> LoopsByName(const BuildFacts& build);

}  // namespace fabscope::build
