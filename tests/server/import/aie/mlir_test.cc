// Synthetic designs in the forms that mlir-aie has had.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/status.h"
#include "server/analysis/trace/graph_routes.h"
#include "tests/support/memory_run.h"

namespace fabscope::testing {
namespace {

using ::testing::UnorderedElementsAre;

std::vector<std::string> NetsOfMlir(const std::string& text) {
  const MemoryRun run(Files{{"aie.mlir", text}});
  EXPECT_EQ(run.status(), absl::OkStatus());
  const GraphRoutes routes(run.profile().array().graph());
  std::vector<std::string> nets;
  for (const v1::GraphNet& net : routes.graph().nets()) {
    nets.push_back(
        fmt::format("{}: {} > {}, {} of {}", net.name(), routes.NodeOf(net.source()).name(),
                    routes.NodeOf(net.target()).name(), net.depth(), net.object_bytes()));
  }
  return nets;
}

TEST(MlirTest, TheFifosOf2023AreValuesAndItsDesignsHaveNoDevice) {
  EXPECT_THAT(NetsOfMlir(R"(module @old {
	%t70 = AIE.tile(7, 0)  // } not a brace
	%t71 = AIE.tile(7, 1)
	%t72 = AIE.tile(7, 2)
	%in = AIE.objectFifo.createObjectFifo(%t70, {%t71, %t72},
	                                      3) : !AIE.objectFifo<memref<8xi32, 2>>
	%c71 = AIE.core(%t71) {
	  %0 = AIE.objectFifo.acquire<Consume>(%in : !AIE.objectFifo<memref<8xi32, 2>>, 1)
	  func.call @blur() : () -> ()
	  AIE.end
	} { link_with="blur.o" }
	%c72 = AIE.core(%t72) { AIE.end }
})"),
              UnorderedElementsAre("in: host at 7,0 > blur, 3 of 32",
                                   "in: host at 7,0 > core 7,2, 3 of 32"));
}

TEST(MlirTest, LocksOfTheFirstGenerationTellDataFromRoomByTheirValue) {
  EXPECT_THAT(
      NetsOfMlir(R"(module { AIE.device(xcvc1902) {
  %0 = AIE.tile(2, 0)
  %1 = AIE.tile(2, 1)
  %2 = AIE.tile(2, 2)
  %3 = AIE.lock(%1, 0)
  %4 = AIE.lock(%1, 1) {sym_name = "mid_lock_0"}
  %5 = AIE.buffer(%1) {sym_name = "in_cons_buff_0"} : memref<4xi16>
  AIE.flow(%0, "DMA" : 0, %1, "DMA" : 1)
  AIE.flow(%1, "Trace" : 0, %0, "DMA" : 0)
  %6 = AIE.mem(%1) {
    %7 = AIE.dmaStart("S2MM", 1, ^bd0, ^end)
    ^bd0: AIE.useLock(%3, "Acquire", 0)
      AIE.dmaBd(<%5 : memref<4xi16>, 0, 4>, 0)
      AIE.useLock(%3, "Release", 1)
      AIE.nextBd ^bd0
    ^end:
      AIE.end
  }
  %8 = AIE.core(%1) {
    AIE.useLock(%3, "Acquire", 1)
    AIE.useLock(%4, "Acquire", 0)
    call @first() : () -> ()
    AIE.useLock(%4, "Release", 1)
    AIE.useLock(%3, "Release", 0)
  }
  %9 = AIE.core(%2) {
    AIE.useLock(%4, "Acquire", 1)
    call @second() : () -> ()
    AIE.useLock(%4, "Release", 0)
  }
}})"),
      UnorderedElementsAre("in: host at 2,0 > first, 1 of 8", "mid: first > second, 1 of 0"));
}

TEST(MlirTest, LoweredNeighboursShareABufferAndAPacketFlowCarriesData) {
  EXPECT_THAT(
      NetsOfMlir(R"(module {
  aie.device(npu2) {
    %shim = aie.tile(0, 0)
    %a = aie.tile(0, 2)
    %b = aie.tile(0, 3)
    %x_prod_lock_0 = aie.lock(%a, 0) {init = 3 : i32, sym_name = "x_prod_lock_0"}
    %x_cons_lock_0 = aie.lock(%a, 1) {init = 0 : i32, sym_name = "x_cons_lock_0"}
    aie.packet_flow(2) {
      aie.packet_dest<%shim, DMA : 1>
      aie.packet_source<%b, DMA : 0>
    }
    aie.cascade_flow(%b, %a)
    aie.shim_dma_allocation @result_shim_alloc(%shim, S2MM, 1)
    aie.core(%a) {
      aie.use_lock(%x_prod_lock_0, AcquireGreaterEqual, %one)
      func.call @k() : () -> ()
      aie.use_lock(%x_cons_lock_0, Release, %one)
    }
    aie.core(%b) {
      aie.use_lock(%x_cons_lock_0, AcquireGreaterEqual, %one)
      func.call @k() : () -> ()
      aie.use_lock(%x_prod_lock_0, Release, %one)
    }
  }
})"),
      UnorderedElementsAre("x: k (0,2) > k (0,3), 3 of 0", "result: k (0,3) > host at 0,0, 0 of 0",
                           "cascade: k (0,3) > k (0,2), 0 of 0"));
}

TEST(MlirTest, ADesignThatIsCutShortOrTooDeepIsRefused) {
  const std::string start =
      "module {\n aie.device(npu1) {\n %t = aie.tile(0, 2)\n aie.core(%t) {\n";
  for (const std::string& rest :
       {std::string(), std::string(100'000, '{') + "x" + std::string(100'003, '}')})
    EXPECT_THAT(MessageOf(MemoryRun(Files{{"aie.mlir", start + rest}}).status()),
                ::testing::HasSubstr("holds no whole design"));
}

}  // namespace
}  // namespace fabscope::testing
