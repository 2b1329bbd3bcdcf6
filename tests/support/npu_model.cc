#include "tests/support/npu_model.h"

#include <random>

#include <fmt/format.h>

#include "tests/support/trace_encoder.h"

namespace fabscope::testing {
namespace {

// The slots, in the order of the design's events.
enum NpuSlot : uint8_t {
  kMark0 = 1,
  kMark1 = 2,
  kVector = 4,
  kLock = 8,
  kAcquire = 16,
  kRelease = 32
};

std::string NpuDesign(const NpuProgram& program) {
  return fmt::format(
      R"(// Synthetic.
module {{
  aie.device(npu1_1col) {{
    %host = aie.tile(0, 0)
    %mem = aie.tile(0, 1)
    %tile = aie.tile(0, 2)
    aie.objectfifo @a_in(%host, {{%mem}}, 2 : i32) : !aie.objectfifo<memref<16x8xbf16>>
    aie.objectfifo @a(%mem dimensionsToStream [<size = 2, stride = 1>], {{%tile}}, [2, 4]) : !aie.objectfifo<memref<16x8xbf16>>
    aie.objectfifo.link [@a_in] -> [@a]([] [])
    aie.objectfifo @b(%host, {{%tile}}, 2 : i32) : !aie.objectfifo<memref<64xi32>>
    aie.objectfifo @c(%tile, {{%host}}, 2 : i32) : !aie.objectfifo<memref<64xi32>>
    %core = aie.core(%tile) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %steps = arith.constant {} : index
      %ever = arith.constant 9223372036854775807 : index
      scf.for %i = %c0 to %ever step %c1 {{
        %c = aie.objectfifo.acquire @c(Produce, 1) : memref<64xi32>
        func.call @zero(%c) : (memref<64xi32>) -> ()
        scf.for %k = %c0 to %steps step %c1 {{
          %a = aie.objectfifo.acquire @a(Consume, 1) : memref<16x8xbf16>
          %b = aie.objectfifo.acquire @b(Consume, 1) : memref<64xi32>
          func.call @mac(%a, %b, %c) : (memref<16x8xbf16>, memref<64xi32>, memref<64xi32>) -> ()
          aie.objectfifo.release @a(Consume, 1)
          aie.objectfifo.release @b(Consume, 1)
        }}
        aie.objectfifo.release @c(Produce, 1)
      }}
      aie.end
    }} {{link_with = "kernels.o"}}
    aie.trace @events(%tile) {{
      aie.trace.event<"INSTR_EVENT_0">
      aie.trace.event<"INSTR_EVENT_1">
      aie.trace.event<"INSTR_VECTOR">
      aie.trace.event<"LOCK_STALL">
      {}
    }}
  }}
}}
)",
      program.steps,
      program.traces_requests
          ? R"(aie.trace.event<"INSTR_LOCK_ACQUIRE_REQ"> aie.trace.event<"INSTR_LOCK_RELEASE_REQ">)"
          : "");
}

class NpuCore {
 public:
  explicit NpuCore(const NpuProgram& program) : program_(program), random_(program.seed) {}

  NpuRun Run() && {
    for (int64_t output = 0; output < program_.outputs; ++output) {
      Acquire("c");
      Call(program_.zero_cycles, 0, program_.marks_zero);
      for (int64_t step = 0; step < program_.steps; ++step) {
        Acquire("a");
        Acquire("b");
        Call(program_.mac_cycles, program_.vector_cycles, program_.marks_mac);
        Lock(kRelease, 1);
        Lock(kRelease, 1);
      }
      Lock(kRelease, 1);
    }
    encoder_.Stop(10);
    run_.files = {{"trace.txt", AsMlirAieText(encoder_.Words(1, 2))},
                  {"aie.mlir", NpuDesign(program_)}};
    return std::move(run_);
  }

 private:
  bool Chance(double share) { return std::bernoulli_distribution(share)(random_); }

  // False if the event is lost.
  bool Assert(uint8_t slot, int64_t idle, int64_t cycles) {
    idle_ += idle;
    if (to_lose_ > 0) {
      --to_lose_;
      return false;
    }
    encoder_.Event(slot, idle_);
    if (cycles > 1) encoder_.Cycles(std::vector<uint8_t>(cycles - 1, slot));
    now_ += std::exchange(idle_, 0) + cycles;
    return true;
  }

  bool Lock(uint8_t request, int64_t cycles) {
    if (program_.traces_requests) Assert(request, 4, 1);
    return Assert(kLock, program_.traces_requests ? 2 : 7, cycles);
  }

  void Acquire(const std::string& fifo) {
    const int64_t cycles =
        Chance(program_.waiting_share) ? 8 + static_cast<int64_t>(random_() % 393) : 1;
    if (Lock(kAcquire, cycles) && cycles > 1) run_.waits[now_ - cycles + 1] = fifo;
  }

  void Call(int64_t cycles, int64_t vector_cycles, bool is_marked) {
    if (is_marked) Assert(kMark0, 5, 1);
    if (vector_cycles > 0) Assert(kVector, 0, vector_cycles);
    idle_ += cycles - vector_cycles - 1;
    if (is_marked) Assert(kMark1, 0, 1);
    if (Chance(program_.losing_share)) to_lose_ = 1 + static_cast<int>(random_() % 3);
  }

  const NpuProgram& program_;
  std::mt19937_64 random_;
  TraceEncoder encoder_;
  NpuRun run_;
  int64_t now_ = 0;
  int64_t idle_ = 0;
  int to_lose_ = 0;
};

}  // namespace

NpuRun SimulateNpu(const NpuProgram& program) { return NpuCore(program).Run(); }

}  // namespace fabscope::testing
