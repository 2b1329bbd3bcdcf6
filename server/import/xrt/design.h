// The hardware in an xclbin, from either of the two descriptions that the linker writes.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "fabscope/v1/diagram.pb.h"
#include "server/import/import.h"

namespace fabscope::xrt {

// Both descriptions refer to parts by number. Add kernels and memories first, then the compute
// units, then the connections.
class DesignBuilder {
 public:
  v1::Design& design() { return design_; }

  v1::Kernel& AddKernel(std::string_view name);
  // `mode` and `type` are as the linker writes them.
  static void AddPort(v1::Kernel& kernel, std::string_view name, std::string_view mode,
                      std::string_view type, std::optional<double> width_bits);
  v1::Memory& AddMemory(int64_t id, std::string_view tag, std::string_view name, uint64_t size_kib);
  // The linker may list one memory several times. If one has this tag, `id` stands for it too.
  // Null if there is none.
  v1::Memory* AliasMemory(int64_t id, std::string_view tag);
  // The linker describes a stream as a memory that both ends are wired to.
  void AddStreamMemory(int64_t id) { streams_[id]; }
  // The unit gets copies of its kernel's ports and arguments.
  v1::ComputeUnit& AddUnit(int64_t id, std::string_view kernel, std::string_view name);

  // Null if there is none.
  v1::ComputeUnit* FindUnit(int64_t id);
  // Empty if unknown.
  std::string PortOf(int64_t unit, int64_t argument);

  void Connect(int64_t unit, int64_t argument, int64_t memory);
  // Whichever of the two ports writes becomes the source.
  void AddStream(const v1::ComputeUnit* unit, const std::string& port, const std::string& other,
                 const std::string& other_port);

  // Counts a diagnostic for connections that name no part. A design too large to draw is an error.
  absl::StatusOr<v1::Design> Finish(Import& import, std::string_view path) &&;

 private:
  v1::KernelArgument* FindArgument(int64_t unit, int64_t argument);

  v1::Design design_;
  std::map<std::string, const v1::Kernel*, std::less<>> kernels_;
  std::map<int64_t, const v1::Memory*> memories_;
  std::map<std::string, v1::Memory*, std::less<>> memories_by_tag_;
  std::map<int64_t, v1::ComputeUnit*> units_;
  std::map<std::pair<int64_t, int64_t>, v1::KernelArgument*> arguments_;
  // The unit and port of each end.
  std::map<int64_t, std::vector<std::pair<const v1::ComputeUnit*, std::string>>> streams_;
  int64_t parts_ = 0;
  int64_t unresolved_ = 0;
};

// From the JSON that an xclbin's SYSTEM_METADATA and a run summary's payload hold. Also notes the
// build. JSON that is damaged or describes no design gives nothing.
absl::StatusOr<std::optional<v1::Design>> ReadSystemMetadata(std::string_view json,
                                                             std::string_view path, Import& import);

}  // namespace fabscope::xrt
