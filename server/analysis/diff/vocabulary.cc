#include "server/analysis/diff/vocabulary.h"

#include <set>

#include "base/status.h"
#include "base/text.h"
#include "present/table.h"
#include "server/catalog/xrt.h"

namespace fabscope::diff {
namespace {

std::set<std::string> KernelsThatRan(const Profile& profile) {
  std::set<std::string> kernels;
  for (const v1::Track& track : profile.tracks()) {
    if (track.span_count() > 0) kernels.insert(track.kernel());
  }
  for (const auto& [table, count] : {std::pair(table_id::kKernels, column_id::kEnqueues),
                                     {table_id::kComputeUnits, column_id::kCalls}}) {
    for (const RowView row : RowsOf(profile.reported_tables(), table)) {
      if (row.Number(count) > 0) kernels.insert(row.Text(column_id::kKernel));
    }
  }
  kernels.erase("");
  return kernels;
}

std::set<std::string_view> EveryName(const Profile& profile) {
  std::set<std::string_view> names(profile.names().begin(), profile.names().end());
  names.insert(profile.environment().kernels().begin(), profile.environment().kernels().end());
  for (const v1::Track& track : profile.tracks()) {
    names.insert(track.path().begin(), track.path().end());
    names.insert({track.kernel(), track.compute_unit(), track.port()});
  }
  for (const v1::Table& table : profile.reported_tables()) {
    for (const auto& row : table.rows()) {
      for (const auto& cell : row.values()) names.insert(cell.string_value());
    }
  }
  for (const auto& calls : profile.call_profiles()) {
    for (const auto& function : calls.functions()) names.insert(function.name());
  }
  names.erase("");
  return names;
}

}  // namespace

absl::StatusOr<Vocabulary> Vocabulary::Of(
    Both<const Profile*> profiles, const google::protobuf::Map<std::string, std::string>& renames) {
  Vocabulary vocabulary;
  vocabulary.profiles_ = profiles;
  vocabulary.renames_ = {renames.begin(), renames.end()};
  for (const Side side : kSides) {
    if (renames.empty()) break;
    const std::set<std::string_view> known = EveryName(*profiles[side]);
    for (const auto& [old_name, new_name] : vocabulary.renames_) {
      const std::string& name = side == kBase ? old_name : new_name;
      if (known.contains(name) || (side == kCandidate && old_name == new_name)) continue;
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "the {} has no kernel, function, span or track label '{}' to map; write the "
                  "base's name first, then the candidate's",
                  NameOf(side), Excerpt(name));
    }
  }
  vocabulary.MatchKernels();
  vocabulary.NumberNames();
  return vocabulary;
}

void Vocabulary::MatchKernels() {
  const auto add = [&](const std::string& base, const std::string& candidate, bool assumed) {
    v1::KernelMatch& match = renamed_kernels_.emplace_back();
    match.set_base(base);
    match.set_candidate(candidate);
    match.set_assumed(assumed);
  };
  const std::set<std::string> of_candidate = KernelsThatRan(*profiles_[kCandidate]);
  std::set<std::string> unclaimed = of_candidate;
  for (const std::string& kernel : KernelsThatRan(*profiles_[kBase])) {
    const auto renamed = renames_.find(kernel);
    const std::string& common = renamed == renames_.end() ? kernel : renamed->second;
    if (common != kernel) add(kernel, common, /*assumed=*/false);
    if (!of_candidate.contains(common)) lone_kernels_[kBase].push_back(kernel);
    unclaimed.erase(common);
  }
  lone_kernels_[kCandidate].assign(unclaimed.begin(), unclaimed.end());
  if (lone_kernels_[kBase].size() != 1 || unclaimed.size() != 1 ||
      renames_.contains(lone_kernels_[kBase].front()))
    return;
  add(lone_kernels_[kBase].front(), *unclaimed.begin(), /*assumed=*/true);
  renames_[lone_kernels_[kBase].front()] = *unclaimed.begin();
  lone_kernels_ = {};
}

void Vocabulary::NumberNames() {
  std::vector<std::tuple<std::string_view, Side, NameId>> names;
  for (const Side side : kSides) {
    symbols_[side].resize(profiles_[side]->names_size());
    for (NameId id = 0; id < profiles_[side]->names_size(); ++id) {
      const std::string& name = profiles_[side]->names(id);
      const auto renamed = side == kBase ? renames_.find(name) : renames_.end();
      names.emplace_back(renamed == renames_.end() ? name : renamed->second, side, id);
    }
  }
  std::ranges::sort(names);
  for (const auto& [text, side, id] : names) {
    if (texts_.empty() || texts_.back() != text) texts_.emplace_back(text);
    symbols_[side][id] = static_cast<int32_t>(texts_.size() - 1);
  }
}

std::string Vocabulary::Common(Side side, const std::string& name) const {
  if (side == kCandidate) return name;
  if (const auto renamed = renames_.find(name); renamed != renames_.end()) return renamed->second;
  for (const v1::KernelMatch& kernel : renamed_kernels_) {
    const size_t length = kernel.base().size();
    if (name.starts_with(kernel.base() + "_") &&
        name.find_first_of("0123456789", length) == length + 1) {
      return kernel.candidate() + name.substr(length);
    }
  }
  return name;
}

Both<std::vector<bool>> Vocabulary::NamesWhere(
    const std::function<bool(const std::string&)>& is_chosen) const {
  std::vector<bool> symbols(texts_.size());
  for (const Side side : kSides) {
    for (NameId name = 0; name < profiles_[side]->names_size(); ++name) {
      if (is_chosen(profiles_[side]->names(name))) symbols[SymbolOf(side, name)] = true;
    }
  }
  Both<std::vector<bool>> names;
  for (const Side side : kSides) {
    for (const int32_t symbol : symbols_[side]) names[side].push_back(symbols[symbol]);
  }
  return names;
}

bool Vocabulary::IsAssumed(const std::string& common_kernel) const {
  return std::ranges::any_of(renamed_kernels_, [&](const v1::KernelMatch& kernel) {
    return kernel.assumed() && kernel.candidate() == common_kernel;
  });
}

}  // namespace fabscope::diff
