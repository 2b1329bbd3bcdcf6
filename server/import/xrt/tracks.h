// What a row of an XRT trace stands for, judged by its labels.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "fabscope/v1/environment.pb.h"
#include "fabscope/v1/trace.pb.h"

namespace fabscope::xrt {

// A group or row of a trace.
struct Label {
  std::string text;
  std::string tooltip;
};

// The layer that writes a trace with this outermost group.
v1::Layer LayerOfGroup(std::string_view group);

// The role is unspecified if the labels are unfamiliar.
v1::Track DescribeHostTrack(std::span<const Label> path);
v1::Track DescribeDeviceTrack(std::span<const Label> path);

// Whether this function of any host API loads an xclbin onto a device.
bool LoadsDesign(std::string_view function);

// The name for a kernel run that does not say its kernel: the design's only one, if it has one.
std::string_view AssumedKernel(const v1::Environment& environment);

}  // namespace fabscope::xrt
