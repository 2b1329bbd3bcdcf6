#include "server/model/revisions.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace fabscope {

RevisionList ListOfRevisions(const Revisions& revisions) {
  RevisionList list;
  for (const auto& [family, number] : revisions) {
    v1::Revision& revision = *list.Add();
    revision.set_family(family);
    revision.set_number(number);
  }
  return list;
}

std::string RevisionsText(const RevisionList& revisions) {
  std::vector<std::string> parts;
  for (const v1::Revision& revision : revisions)
    parts.push_back(fmt::format("{}={}", revision.family(), revision.number()));
  return fmt::format("{}", fmt::join(parts, " "));
}

RevisionList ParseRevisions(std::string_view text) {
  Revisions revisions;
  for (const std::string_view part : Split(text, ' ')) {
    const size_t sign = part.find('=');
    if (sign == std::string_view::npos) continue;
    revisions.emplace(part.substr(0, sign),
                      static_cast<int32_t>(ParseInt(part.substr(sign + 1)).value_or(0)));
  }
  return ListOfRevisions(revisions);
}

bool IsBehind(const RevisionList& revisions, const Revisions& current) {
  return std::ranges::any_of(revisions, [&current](const v1::Revision& revision) {
    const auto latest = current.find(revision.family());
    return latest != current.end() && revision.number() < latest->second;
  });
}

// Runs need not use the same families. So each is known by those in which it lags behind another.
std::vector<size_t> ReadingsOf(std::span<const v1::Run* const> runs) {
  Revisions latest;
  for (const v1::Run* run : runs) {
    for (const v1::Revision& revision : run->revisions()) {
      int32_t& number = latest[revision.family()];
      number = std::max(number, revision.number());
    }
  }

  std::map<Revisions, size_t> reading_of_lag;
  std::vector<size_t> readings;
  readings.reserve(runs.size());
  for (const v1::Run* run : runs) {
    Revisions lag;
    for (const v1::Revision& revision : run->revisions()) {
      // A file that nobody read gave no figure.
      if (revision.family() != kUnreadFamily && revision.number() < latest[revision.family()])
        lag[revision.family()] = revision.number();
    }
    readings.push_back(reading_of_lag.try_emplace(lag, reading_of_lag.size()).first->second);
  }
  return readings;
}

}  // namespace fabscope
