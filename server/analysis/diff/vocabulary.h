// Which names of two runs mean the same.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "fabscope/v1/diff.pb.h"
#include "server/analysis/diff/sides.h"
#include "server/model/trace.h"

namespace fabscope::diff {

// A diff calls everything by the candidate's name for it.
class Vocabulary {
 public:
  // The profiles must outlive this. A rename of something that either run lacks is a BAD_REQUEST
  // error.
  static absl::StatusOr<Vocabulary> Of(
      Both<const Profile*> profiles,
      const google::protobuf::Map<std::string, std::string>& renames);

  // Of a kernel, span or label. A compute unit follows its kernel: `old_1` becomes `new_1`.
  std::string Common(Side side, const std::string& name) const;

  // Symbols number the common names in their order, so they do not depend on which run is the base.
  int32_t SymbolOf(Side side, NameId name) const { return symbols_[side][name]; }
  const std::string& TextOf(int32_t symbol) const { return texts_[symbol]; }

  // By side and id, as a Selection takes them: the names that `is_chosen` picks in either run.
  Both<std::vector<bool>> NamesWhere(
      const std::function<bool(const std::string&)>& is_chosen) const;

  const std::vector<v1::KernelMatch>& renamed_kernels() const { return renamed_kernels_; }
  bool IsAssumed(const std::string& common_kernel) const;
  // By their own names, the kernels that ran and have no partner.
  const std::vector<std::string>& lone_kernels(Side side) const { return lone_kernels_[side]; }

 private:
  void MatchKernels();
  void NumberNames();

  Both<const Profile*> profiles_{};
  std::map<std::string, std::string, std::less<>> renames_;
  std::vector<v1::KernelMatch> renamed_kernels_;
  Both<std::vector<std::string>> lone_kernels_;
  Both<std::vector<int32_t>> symbols_;
  std::vector<std::string> texts_;
};

}  // namespace fabscope::diff
