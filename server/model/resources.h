// The kinds of FPGA resource, so that code can treat them alike.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "fabscope/v1/diagram.pb.h"

namespace fabscope {

struct ResourceKind {
  std::optional<double> Of(const v1::Resources& resources) const {
    return (resources.*has)() ? std::optional((resources.*get)()) : std::nullopt;
  }

  std::string_view id;
  // As the linker writes it.
  std::string_view title;
  bool (v1::Resources::*has)() const;
  double (v1::Resources::*get)() const;
  void (v1::Resources::*set)(double);
};

inline constexpr std::array<ResourceKind, 5> kResourceKinds = {{
    {"lut", "LUT", &v1::Resources::has_lut, &v1::Resources::lut, &v1::Resources::set_lut},
    {"reg", "REG", &v1::Resources::has_reg, &v1::Resources::reg, &v1::Resources::set_reg},
    {"bram", "BRAM", &v1::Resources::has_bram, &v1::Resources::bram, &v1::Resources::set_bram},
    {"dsp", "DSP", &v1::Resources::has_dsp, &v1::Resources::dsp, &v1::Resources::set_dsp},
    {"uram", "URAM", &v1::Resources::has_uram, &v1::Resources::uram, &v1::Resources::set_uram},
}};

inline void AddResources(const v1::Resources& added, v1::Resources& sum) {
  for (const ResourceKind& kind : kResourceKinds) {
    if (const std::optional<double> count = kind.Of(added))
      (sum.*kind.set)(kind.Of(sum).value_or(0) + *count);
  }
}

}  // namespace fabscope
