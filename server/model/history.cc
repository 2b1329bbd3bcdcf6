#include "server/model/history.h"

namespace fabscope {

void RunHistory::Append(const RunHistory& later) {
  for (const auto& [key, figures] : later.series) {
    std::vector<RunFigure>& joined = series[key];
    for (const RunFigure& figure : figures)
      joined.push_back({runs.size() + figure.run, figure.value, figure.quality});
  }
  runs.insert(runs.end(), later.runs.begin(), later.runs.end());
}

RunHistory RunHistory::Part(size_t first, size_t count) const {
  const auto begin = runs.begin() + static_cast<ptrdiff_t>(first);
  RunHistory part{.runs = {begin, begin + static_cast<ptrdiff_t>(count)}};
  for (const auto& [key, figures] : series) {
    std::vector<RunFigure> own;
    for (const RunFigure& figure : figures) {
      if (figure.run >= first && figure.run < first + count)
        own.push_back({figure.run - first, figure.value, figure.quality});
    }
    if (!own.empty()) part.series.emplace(key, std::move(own));
  }
  return part;
}

}  // namespace fabscope
