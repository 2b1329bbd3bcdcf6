// The signatures of this release. The CLI carries them for the spool, where it has no server to
// ask.
#pragma once

#include "signatures/signature_row.h"

namespace fabscope {

SignatureRows AieSignatures();
SignatureRows BuildSignatures();
SignatureRows ChromeSignatures();
SignatureRows GprofSignatures();
SignatureRows XrtSignatures();

// All of them, as the server lists them.
const v1::ListSignaturesResponse& BuiltInSignatures();

}  // namespace fabscope
