#include "server/import/chrome/threads.h"

#include <algorithm>

#include "base/paths.h"
#include "server/import/past_limit.h"

namespace fabscope::chrome {
namespace {

// The value of an enum that JSON gives by name; unspecified for any other text.
template <typename Enum>
Enum EnumNamed(const Json& name) {
  const auto* known =
      google::protobuf::GetEnumDescriptor<Enum>()->FindValueByName(std::string(name.Text()));
  return static_cast<Enum>(known != nullptr ? known->number() : 0);
}

void ReadExportedEnvironment(const Json& described, Import& import) {
  v1::Environment& environment = import.environment();
  SetIfEmpty(*environment.mutable_application(), described["application"].Text());
  SetIfEmpty(*environment.mutable_tool_version(), described["toolVersion"].Text());
  SetIfEmpty(*environment.mutable_xrt_version(), described["xrtVersion"].Text());
  SetIfEmpty(*environment.mutable_xsa(), described["xsa"].Text());
  import.SetTarget(EnumNamed<v1::Target>(described["target"]));
  if (!environment.devices().empty()) return;
  for (const Json& device : described["devices"].Items())
    environment.add_devices(ToText(device.Text()));
}

}  // namespace

Threads::Threads(Import& import, std::string_view path)
    : import_(import), path_(path), follows_other_traces_(import.trace().HasAnySpans()) {}

Threads::Key Threads::KeyOf(const Json& event) {
  constexpr size_t kMaxIdBytes = 200;
  return {ToText(event["pid"].Word(), kMaxIdBytes), ToText(event["tid"].Word(), kMaxIdBytes)};
}

absl::Status Threads::Describe(const Json& event) {
  const std::string_view subject = event["name"].Text();
  const Json arguments = event["args"];
  const std::string name = ToText(arguments["name"].Word());
  const Key key = KeyOf(event);
  if (subject == "process_name") {
    processes_[key.first] = name;
  } else if (subject == "thread_name") {
    const std::string first_lane = arguments["lane_of"].Word();
    const std::optional<TrackId> shared =
        first_lane.empty() ? std::nullopt : Exported(Key(key.first, first_lane));
    Thread& thread = threads_[key];
    if (!thread.track) {
      thread.track = shared ? shared : AddExportedTrack(arguments);
      thread.exported = thread.track.has_value();
    }
    thread.name = name;
  } else {
    if (subject == "fabscope_run") ReadExportedEnvironment(arguments["environment"], import_);
    return absl::OkStatus();
  }
  name_bytes_ +=
      std::ssize(name) + std::ssize(key.first) + std::ssize(key.second) + int64_t{sizeof(Thread)};
  if (name_bytes_ <= import_.limits().name_bytes) return absl::OkStatus();
  return PastLimit(&Limits::name_bytes, "{}: the names of its threads take more than {}", path_,
                   ByteSize(import_.limits().name_bytes));
}

ClockId Threads::ClockFor(const std::string& name, v1::ClockKind kind) {
  const bool is_wall_time = kind != v1::CLOCK_KIND_CYCLES && kind != v1::CLOCK_KIND_SIMULATED &&
                            kind != v1::CLOCK_KIND_FOREIGN;
  if (!follows_other_traces_) return is_wall_time ? kHostClock : import_.trace().Clock(name, kind);
  if (is_wall_time) return import_.trace().Clock(std::string(path_), v1::CLOCK_KIND_FOREIGN);
  return import_.trace().Clock(fmt::format("{} of {}", name, path_), kind);
}

std::optional<TrackId> Threads::AddExportedTrack(const Json& arguments) {
  const Json described = arguments["track"];
  v1::Track track;
  for (const Json& label : described["path"].Items()) track.add_path(ToText(label.Text()));
  if (track.path().empty() || track.path_size() > import_.limits().nesting + 1) return std::nullopt;
  // A device's times were corrected for the export, so they are the host's now.
  track.set_clock(ClockFor(ToText(arguments["clock"]["name"].Text()),
                           EnumNamed<v1::ClockKind>(arguments["clock"]["kind"])));
  track.set_role(EnumNamed<v1::TrackRole>(described["role"]));
  track.set_layer(EnumNamed<v1::Layer>(described["layer"]));
  track.set_activity(EnumNamed<v1::Activity>(described["activity"]));
  track.set_inferred(described["inferred"].IsTrue());
  for (const auto& [field, member] : {std::pair(track.mutable_device(), "device"),
                                      {track.mutable_xclbin(), "xclbin"},
                                      {track.mutable_kernel(), "kernel"},
                                      {track.mutable_compute_unit(), "computeUnit"},
                                      {track.mutable_port(), "port"},
                                      {track.mutable_memory(), "memory"},
                                      {track.mutable_unit(), "unit"},
                                      {track.mutable_loss(), "loss"}}) {
    *field = ToText(described[member].Text());
  }
  if (track.role() == v1::TRACK_ROLE_TILE_EVENT) {
    const auto whole = [](const Json& number, int64_t most) {
      return std::clamp<int64_t>(ParseInt(number.Word()).value_or(0), 0, most);
    };
    import_.profile().mutable_array();
    track.mutable_traced()->set_start(whole(described["traced"]["start"], kMaxTime));
    track.mutable_traced()->set_end(
        std::max(track.traced().start(), whole(described["traced"]["end"], kMaxTime)));
    if (!described["tile"].Members().empty()) {
      track.mutable_tile()->set_column(
          static_cast<int32_t>(whole(described["tile"]["column"], 255)));
      track.mutable_tile()->set_row(static_cast<int32_t>(whole(described["tile"]["row"], 255)));
    }
  }
  import_.AddKernel(track.kernel());
  // Two tracks can have one path, so their ids tell them apart.
  return tracks_.emplace_back(import_.trace().Track(std::move(track), described["id"].Word()));
}

TrackId Threads::AddTrack(const Key& key, std::string_view kind, v1::TrackRole role) {
  v1::Track track;
  track.set_clock(ClockFor("", v1::CLOCK_KIND_HOST));
  track.set_role(role);
  track.add_path(key.first);
  track.add_path(key.second);
  return tracks_.emplace_back(import_.trace().Track(std::move(track), kind));
}

TrackId Threads::OfThread(const Json& event) {
  const Key key = KeyOf(event);
  Thread& thread = threads_[key];
  if (!thread.track) thread.track = AddTrack(key, "thread", v1::TRACK_ROLE_USER);
  return *thread.track;
}

TrackId Threads::OfProcess(const Json& event, std::string_view label, v1::TrackRole role) {
  const Key key(KeyOf(event).first, ToText(label));
  const auto [entry, is_new] = labelled_.try_emplace({key, role});
  if (is_new) entry->second = AddTrack(key, v1::TrackRole_Name(role), role);
  return entry->second;
}

std::optional<TrackId> Threads::Exported(const Key& key) const {
  const auto found = threads_.find(key);
  return found != threads_.end() && found->second.exported ? found->second.track : std::nullopt;
}

void Threads::MarkLoss(std::string_view reason) {
  for (const TrackId track : tracks_) import_.trace().MarkLoss(track, reason);
}

void Threads::SetPath(TrackId track, const std::string& process, const std::string& label) {
  auto& path = *import_.trace().track(track).mutable_path();
  path.Clear();
  if (follows_other_traces_) path.Add(std::string(BaseName(path_)));
  const std::string& name = processes_[process];
  path.Add(name.empty() ? std::string(Trim("Process " + process)) : std::string(name));
  path.Add(std::string(label));
}

void Threads::Finish() {
  for (const auto& [key, thread] : threads_) {
    if (!thread.track || thread.exported) continue;
    SetPath(*thread.track, key.first,
            thread.name.empty() ? std::string(Trim("Thread " + key.second)) : thread.name);
  }
  for (const auto& [key, track] : labelled_) SetPath(track, key.first.first, key.first.second);
}

}  // namespace fabscope::chrome
