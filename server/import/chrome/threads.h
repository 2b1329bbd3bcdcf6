// The processes and threads of a Chrome trace, as tracks.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/import/import.h"
#include "server/import/parse/json.h"

namespace fabscope::chrome {

// Metadata may come after the events that it describes, so tracks get their paths at the end.
class Threads {
 public:
  // `path` must outlive this.
  Threads(Import& import, std::string_view path);

  // Takes an event of the phase M.
  absl::Status Describe(const Json& event);

  // Each adds the track if it is new.
  TrackId OfThread(const Json& event);
  // For events that belong to their process and to no thread.
  TrackId OfProcess(const Json& event, std::string_view label, v1::TrackRole role);

  // The track that Fabscope's own export gave the event's thread, if it did.
  std::optional<TrackId> Exported(const Json& event) const { return Exported(KeyOf(event)); }

  void MarkLoss(std::string_view reason);
  void Finish();

 private:
  // A process, and a thread or label in it.
  using Key = std::pair<std::string, std::string>;

  struct Thread {
    std::string name;
    std::optional<TrackId> track;
    bool exported = false;
  };

  static Key KeyOf(const Json& event);
  std::optional<TrackId> Exported(const Key& key) const;
  TrackId AddTrack(const Key& key, std::string_view kind, v1::TrackRole role);
  std::optional<TrackId> AddExportedTrack(const Json& arguments);
  ClockId ClockFor(const std::string& name, v1::ClockKind kind);
  void SetPath(TrackId track, const std::string& process, const std::string& label);

  Import& import_;
  std::string_view path_;
  // Nothing ties this file's times to those of the files read before it.
  bool follows_other_traces_;
  // Their names.
  std::map<std::string, std::string> processes_;
  absl::flat_hash_map<Key, Thread> threads_;
  absl::flat_hash_map<std::pair<Key, v1::TrackRole>, TrackId> labelled_;
  std::vector<TrackId> tracks_;
  int64_t name_bytes_ = 0;
};

}  // namespace fabscope::chrome
