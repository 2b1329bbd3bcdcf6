// Reads the dependencies that an OpenCL trace declares.
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "base/status.h"
#include "server/analysis/path/reading.h"

namespace fabscope::path {
namespace {

// Of the events without a span that lie between two commands, so many are followed.
constexpr size_t kMostHiddenEvents = 64;

using Events = absl::InlinedVector<int64_t, 2>;

SortedIndex CommandsByEvent(const Program& program, int64_t Command::* event) {
  std::vector<SortedIndex::Entry> entries;
  entries.reserve(program.commands.size());
  for (Index i = 0; i < std::ssize(program.commands); ++i) {
    if (program.commands[i].*event != 0) entries.push_back({program.commands[i].*event, i});
  }
  return SortedIndex(std::move(entries));
}

class LinkReader {
 public:
  explicit LinkReader(const Program& program)
      : program_(program),
        starts_(CommandsByEvent(program, &Command::start_event)),
        ends_(CommandsByEvent(program, &Command::end_event)) {}

  void Add(const Span& link) {
    const Index waiting = starts_.Find(link.start_event);
    if (waiting == kNone) {
      needs_of_hidden_[link.start_event].push_back(link.end_event);
    } else if (!AddNeed(waiting, link.end_event)) {
      waits_for_hidden_.emplace_back(waiting, link.end_event);
    }
  }

  Lists<Index> Finish() {
    for (const auto& [waiting, first] : waits_for_hidden_) FollowHidden(waiting, first);
    return {program_.commands.size(), needs_};
  }

 private:
  // False if no command has this event.
  bool AddNeed(Index waiting, int64_t event) {
    const Index needed = ends_.Find(event);
    if (needed == kNone) return false;
    const bool is_repeat = !needs_.empty() && needs_.back() == std::pair(waiting, needed);
    if (needed < waiting && program_.commands[needed].finish <= program_.commands[waiting].begin &&
        !is_repeat)
      needs_.emplace_back(waiting, needed);
    return true;
  }

  void FollowHidden(Index waiting, int64_t first) {
    Events hidden = {first};
    for (size_t next = 0; next < std::min(hidden.size(), kMostHiddenEvents); ++next) {
      const auto found = needs_of_hidden_.find(hidden[next]);
      if (found == needs_of_hidden_.end()) continue;
      for (size_t i = 0; i < std::min(found->second.size(), kMostHiddenEvents); ++i) {
        if (!AddNeed(waiting, found->second[i])) hidden.push_back(found->second[i]);
      }
    }
  }

  const Program& program_;
  SortedIndex starts_;
  SortedIndex ends_;
  Lists<Index>::Entries needs_;
  absl::flat_hash_map<int64_t, Events> needs_of_hidden_;
  std::vector<std::pair<Index, int64_t>> waits_for_hidden_;
};

}  // namespace

absl::StatusOr<Lists<Index>> ReadDeclaredNeeds(const TraceReader& reader, const Program& program) {
  const Profile& profile = reader.profile();
  const auto linked = std::ranges::find_if(
      program.commands, [](const Command& command) { return command.start_event != 0; });
  if (linked == program.commands.end()) return Lists<Index>(program.commands.size(), {});
  const v1::Layer layer = profile.tracks(linked->host_track).layer();
  LinkReader links(program);
  for (int32_t number = 0; number < profile.link_chunks_size(); ++number) {
    if (profile.link_chunks(number).layer() != layer) continue;
    ASSIGN_OR_RETURN(const SpanColumns chunk, reader.ReadChunk(ChunkKind::kLinks, number));
    for (size_t i = 0; i < chunk.size(); ++i) links.Add(chunk[i]);
  }
  return links.Finish();
}

}  // namespace fabscope::path
