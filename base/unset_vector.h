#pragma once

#include <vector>

#include <boost/core/noinit_adaptor.hpp>

namespace fabscope {

// Does not zero the numbers that it grows by, for code that is about to write them all.
template <typename Number>
using UnsetVector = std::vector<Number, boost::noinit_adaptor<std::allocator<Number>>>;

}  // namespace fabscope
