#include "signatures/built_in.h"

namespace fabscope {

const v1::ListSignaturesResponse& BuiltInSignatures() {
  static const v1::ListSignaturesResponse kSignatures = [] {
    v1::ListSignaturesResponse list;
    for (const SignatureRows& rows : {GprofSignatures(), XrtSignatures(), AieSignatures(),
                                      ChromeSignatures(), BuildSignatures()})
      AddSignatures(rows, list);
    return list;
  }();
  return kSignatures;
}

}  // namespace fabscope
