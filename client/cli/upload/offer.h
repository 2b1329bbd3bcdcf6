// Decides which files may leave the machine or enter the spool. Of any other file, not even
// the name does.
#pragma once

#include <map>
#include <string>

#include "client/cli/upload/local_files.h"
#include "fabscope/v1/upload.pb.h"

namespace fabscope::cli {

// The start of each file that may go, by path.
using Offer = std::map<std::string, std::string>;

// The files that match a signature, that a run summary among them lists, or that the user asked
// for. It is an error if one that is listed or asked for cannot be read.
absl::StatusOr<Offer> OfferFiles(LocalFiles& files, const v1::ArrayOptions& array);

// For a file that is not in the offer.
std::string WhyWithheld(const LocalFile& file);

}  // namespace fabscope::cli
