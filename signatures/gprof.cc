#include "signatures/built_in.h"

namespace fabscope {

SignatureRows GprofSignatures() {
  return {
      {.format = "gmon", .content = {R"(^gmon[\s\S]{0,3}\x00)"}},
      {.format = "gmon", .name = R"(^gmon\.out$)"},
      // Linked, in either byte order.
      {.format = "elf",
       .unless_name = R"(\.so(\.|$))",
       .content = {R"(^\x7fELF[\s\S]{12}([\x02\x03]\x00|\x00[\x02\x03]))"},
       .beside_formats = {"gmon"},
       .withheld_reason = "program that no gmon file here seems to be of; name it to send it"},
  };
}

}  // namespace fabscope
