// Shows an AI Engine's trace beside the host's, where XRT's time stamps tie the two together.
#pragma once

#include "server/model/trace.h"

namespace fabscope {

// If the window is on the host's axis, by its clock or by default, makes each placed clock of
// cycles a device's clock. Figures in cycles cannot be taken from the profile after that.
void PlaceOnHostAxisIfAsked(const v1::Window& window, Profile& profile);

}  // namespace fabscope
