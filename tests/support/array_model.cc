#include "tests/support/array_model.h"

namespace fabscope::testing {

ArrayModel::ArrayModel(ModelDesign design)
    : design_(std::move(design)), nodes_(design_.nodes.size()), nets_(design_.nets.size()) {}

std::set<int> ArrayModel::Attempt(int node, const ModelStep& step) {
  constexpr int kRouteWords = 4;
  if (step.kind > ModelStep::kRelease) return {};
  const ModelNet& net = design_.nets[step.net];
  NetState& state = nets_[step.net];
  const bool writes = net.source == node;
  if (step.kind == ModelStep::kRead) {
    if (state.words == 0) return {net.source};
    --state.words;
  } else if (step.kind == ModelStep::kWrite) {
    std::set<int> full;
    std::vector<NetState*> branches;
    for (int i = 0; i < std::ssize(nets_); ++i) {
      if (i != step.net && design_.nets[i].branch_of != step.net) continue;
      branches.push_back(&nets_[i]);
      if (nets_[i].words == kRouteWords + design_.nets[i].fifo_depth)
        full.insert(design_.nets[i].target);
    }
    for (NetState* branch : branches) branch->words += full.empty() ? 1 : 0;
    return full;
  } else {
    int& half = state.halves[half_of(step.net, node)];
    if (step.kind == ModelStep::kAcquire && half != (writes ? 0 : 2))
      return {writes ? net.target : net.source};
    half = (half + 1) % 4;
    if (step.kind == ModelStep::kRelease) state.next_half[writes ? 0 : 1] ^= 1;
  }
  return {};
}

void ArrayModel::Step() {
  for (int i = 0; i < std::ssize(nodes_); ++i) {
    const ModelNode& node = design_.nodes[i];
    NodeState& state = nodes_[i];
    state.activity = {};
    if (cycle_ < 10 || state.iteration == node.iterations) continue;
    const ModelStep& step = node.steps[state.step];
    state.activity = {true, &step, Attempt(i, step)};
    if (!state.activity.blockers.empty() || ++state.repeats < step.times) continue;
    state.repeats = 0;
    state.step = (state.step + 1) % node.steps.size();
    if (state.step == 0) ++state.iteration;
  }
  ++cycle_;
}

ModelDesign BlockedChain(int kernels) {
  using enum ModelStep::Kind;
  constexpr int kRows = 10;
  constexpr int kIterations = 60;
  ModelDesign design;
  for (int row = 0; row < kRows; ++row) {
    const auto last_net = [&] { return static_cast<int>(design.nets.size()) - 1; };
    const auto add_net = [&] {
      const auto source = static_cast<int>(design.nodes.size());
      design.nets.push_back({source, source + 1});
    };
    add_net();
    design.nodes.push_back(
        {"gr.in" + std::to_string(row), {}, {{kWrite, last_net(), 8}}, kIterations});
    for (int index = row * kernels / kRows; index < (row + 1) * kernels / kRows; ++index) {
      add_net();
      design.nodes.push_back({"gr.k[" + std::to_string(index) + "]",
                              ModelTile{index / 8, index % 8},
                              {{kEvent0},
                               {kRead, last_net() - 1, 8},
                               {kCompute, 0, 20},
                               {kWrite, last_net(), 8},
                               {kEvent1}},
                              kIterations});
    }
    design.nodes.push_back(
        {"gr.out" + std::to_string(row), {}, {{kRead, last_net(), 8}}, row == 0 ? 5 : kIterations});
  }
  return design;
}

ModelDesign ReferenceDesign(int fifo_depth, int iterations) {
  using enum ModelStep::Kind;
  constexpr ModelTile kMemory = {24, 0};
  return {
      .nodes =
          {{"gr.in", {}, {{kAcquire, 0}, {kCompute, 0, 100}, {kRelease, 0}}, iterations},
           {"gr.k[0]",
            ModelTile{25, 0},
            {{kAcquire, 0},
             {kAcquire, 2},
             {kEvent0},
             {kWrite, 1, 32},
             {kEvent1},
             {kRelease, 2},
             {kRelease, 0}},
            iterations},
           {"gr.k[1]",
            ModelTile{24, 0},
            {{kAcquire, 2}, {kEvent0}, {kRead, 1, 32}, {kWrite, 3, 32}, {kEvent1}, {kRelease, 2}},
            iterations},
           {"gr.dataout", {}, {{kRead, 3, 32}}, iterations}},
      .nets = {{0, 1, 0, kMemory}, {1, 2, fifo_depth}, {1, 2, 0, kMemory, "inm"}, {2, 3}}};
}

}  // namespace fabscope::testing
