// A cycle-level model of kernels, streams, FIFOs and locks. All its output is synthetic.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace fabscope::testing {

using ModelTile = std::pair<int, int>;

struct ModelNet {
  int source = 0;
  int target = 0;
  // Of a stream, besides the four words that the route holds.
  int fifo_depth = 0;
  // Makes it a ping-pong buffer in this tile's memory.
  std::optional<ModelTile> memory;
  // The target's parameter.
  std::string parameter = "in";
  // Makes it a branch of that net's multicast.
  std::optional<int> branch_of;
};

struct ModelStep {
  enum Kind : uint8_t { kRead, kWrite, kAcquire, kRelease, kCompute, kEvent0, kEvent1 };

  Kind kind = kCompute;
  int net = 0;
  // Each takes a cycle.
  int times = 1;
};

struct ModelNode {
  std::string name;
  // Nothing for a PLIO.
  std::optional<ModelTile> tile;
  std::vector<ModelStep> steps;
  int iterations = 1;
};

struct ModelDesign {
  std::vector<ModelNode> nodes;
  std::vector<ModelNet> nets;
};

// What a node did in one cycle.
struct ModelActivity {
  bool is_active = false;
  const ModelStep* step = nullptr;
  // The nodes that kept it from taking the step.
  std::set<int> blockers;
};

class ArrayModel {
 public:
  explicit ArrayModel(ModelDesign design);
  ArrayModel(const ArrayModel&) = delete;
  ArrayModel& operator=(const ArrayModel&) = delete;

  // Cores start in cycle 10.
  void Step();

  const ModelDesign& design() const { return design_; }
  const ModelActivity& activity(int node) const { return nodes_[node].activity; }
  int iterations_done(int node) const { return nodes_[node].iteration; }
  // 0 to 3: free and empty, being written, free and full, being read.
  int buffer_state(int net, int half) const { return nets_[net].halves[half]; }
  // The half that this end of a buffer uses next.
  int half_of(int net, int node) const {
    return nets_[net].next_half[design_.nets[net].source == node ? 0 : 1];
  }

 private:
  struct NodeState {
    size_t step = 0;
    int repeats = 0;
    int iteration = 0;
    ModelActivity activity;
  };

  struct NetState {
    int words = 0;
    std::array<int, 2> halves{};
    std::array<int, 2> next_half{};
  };

  std::set<int> Attempt(int node, const ModelStep& step);

  ModelDesign design_;
  std::vector<NodeState> nodes_;
  std::vector<NetState> nets_;
  int cycle_ = 0;
};

// The tutorial's two kernels, with a stream beside a buffer.
ModelDesign ReferenceDesign(int fifo_depth, int iterations);

// Ten rows of kernels that pass a stream on. The first row's output soon takes no more.
ModelDesign BlockedChain(int kernels);

// compiler_report.json.
std::string GraphJsonOf(const ModelDesign& design);

// Runs the model for so many cycles of 800 ps, and hands over a VCD with aiesimulator's signal
// names in pieces. `data_signals` more change in every cycle, as a real dump's buses do.
void WriteVcd(ArrayModel& model, int cycles, const std::function<void(const std::string&)>& write,
              int data_signals = 0);
std::string VcdOf(ArrayModel& model, int cycles);

}  // namespace fabscope::testing
