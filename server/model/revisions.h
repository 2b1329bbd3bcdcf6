// Which versions of the importers read a run. Figures of different revisions may differ by a
// correction alone.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fabscope/v1/run.pb.h"

namespace fabscope {

// By family.
using Revisions = std::map<std::string, int32_t, std::less<>>;
using RevisionList = google::protobuf::RepeatedPtrField<v1::Revision>;

// The sum of all families' revisions. A run has it if one of its files was of no known format,
// since any later family or revision may know that file.
inline constexpr std::string_view kUnreadFamily = "unread";

RevisionList ListOfRevisions(const Revisions& revisions);

// "core=1 xrt=2".
std::string RevisionsText(const RevisionList& revisions);
RevisionList ParseRevisions(std::string_view text);

// Whether `current` has a later revision of any of the families.
bool IsBehind(const RevisionList& revisions, const Revisions& current);

// A number for each run, which is the same for runs whose figures were read alike.
std::vector<size_t> ReadingsOf(std::span<const v1::Run* const> runs);

}  // namespace fabscope
