// Where a kernel's name stands in the subjects of metrics.
#pragma once

#include <string>

namespace fabscope::catalog {

// Follows the kernel into its compute units (`KERNEL_1`), their ports and its HLS loops. Any other
// subject comes back as it is.
std::string SubjectAfterRename(const std::string& metric, const std::string& subject,
                               const std::string& old_kernel, const std::string& new_kernel);

}  // namespace fabscope::catalog
