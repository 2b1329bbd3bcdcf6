#include "server/catalog/kernel_names.h"

#include <re2/re2.h>

#include "server/catalog/catalog.h"

namespace fabscope::catalog {

std::string SubjectAfterRename(const std::string& metric, const std::string& subject,
                               const std::string& old_kernel, const std::string& new_kernel) {
  static const RE2 kAfterUnit(R"((?s)(_\d+)?(/.*)?)");
  static const RE2 kAfterModule(R"((?s)(/|_Pipeline_).*)");
  if (!subject.starts_with(old_kernel)) return subject;
  const std::string rest = subject.substr(old_kernel.size());
  const SubjectKind kind = KindOfMetric(metric, v1::SOURCE_REPORTED).subject_kind;
  const bool is_of_unit = kind == SubjectKind::kComputeUnit || kind == SubjectKind::kPartOfUnit;
  const bool names_it = rest.empty() || (is_of_unit && RE2::FullMatch(rest, kAfterUnit)) ||
                        (kind == SubjectKind::kLoop && RE2::FullMatch(rest, kAfterModule));
  return names_it ? new_kernel + rest : subject;
}

}  // namespace fabscope::catalog
