// A notice as it is sent.
#pragma once

#include "server/store/webhooks.h"

namespace fabscope {

Outgoing InForm(const v1::Notice& notice, v1::NoticeForm form);

// Both follow the Standard Webhooks specification, so that its libraries can check a notice.
absl::StatusOr<std::string> NewSigningSecret();
std::string SignatureOf(const std::string& secret, const std::string& id, int64_t seconds,
                        const std::string& body);

}  // namespace fabscope
