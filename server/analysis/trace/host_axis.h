// Shows an AI Engine's trace beside the host's, where XRT's time stamps tie the two together.
#pragma once

#include "server/model/trace.h"

namespace fabscope {

// Whether a clock of cycles is placed, and the window is on the host's axis, by its clock or by
// default.
bool AsksForPlacedClocks(const v1::Window& window, const Profile& profile);

// Makes each placed clock a device's clock. Figures in cycles cannot be taken from the profile
// after that.
void PlaceOnHostAxis(Profile& profile);

}  // namespace fabscope
