#include "server/import/aie/formats.h"
#include "server/import/build/formats.h"
#include "server/import/chrome/formats.h"
#include "server/import/family.h"
#include "server/import/gprof/formats.h"
#include "server/import/xrt/formats.h"

namespace fabscope {

// AI Engine files are chosen once XRT's stale ones are known. Its trace JSON is Chrome trace JSON
// too, and must be recognised first.
std::vector<const Family*> BuiltInFamilies() {
  return {&gprof::TheFamily(), &xrt::TheFamily(), &aie::TheFamily(), &chrome::TheFamily(),
          &build::TheFamily()};
}

}  // namespace fabscope
