// A core's code as steps with the steps that may follow each. Short loops are unrolled, since their
// counts help to place a trace. Any other loop or branch may go either way.
#include <algorithm>

#include "base/text.h"
#include "server/import/aie/mlir_graph.h"

namespace fabscope::aie {
namespace {

using enum stored::v1::StepKind;

constexpr int32_t kMostSteps = 512;

class ProgramWriter {
 public:
  ProgramWriter(const MlirDesign& design, TileIndex core, const DesignPorts& ports,
                int64_t most_unrolled, stored::v1::CoreProgram& program)
      : design_(design),
        core_(core),
        ports_(ports),
        most_unrolled_(most_unrolled),
        program_(program) {}

  // False if it takes too many steps.
  bool Write() {
    last_ = NewStep();
    WriteRegion(*design_.tiles[core_].core);
    // The host may start the core again.
    Join(last_, 0);
    return !is_full();
  }

 private:
  bool is_full() const { return program_.steps_size() > kMostSteps; }

  int32_t NewStep() {
    program_.add_steps();
    return program_.steps_size() - 1;
  }

  void Join(int32_t from, int32_t to) { program_.mutable_steps(from)->add_next(to); }

  stored::v1::CoreStep& Append(stored::v1::StepKind kind) {
    const int32_t step = NewStep();
    Join(std::exchange(last_, step), step);
    program_.mutable_steps(step)->set_kind(kind);
    return *program_.mutable_steps(step);
  }

  // Lets the core skip what was written since the step `before`.
  void AllowSkipFrom(int32_t before) {
    Append(STEP_KIND_UNSPECIFIED);
    Join(before, last_);
  }

  // To acquire N objects of a FIFO is to hold N, which may need no lock.
  void WriteLockUse(const LockUse& use) {
    const int32_t before = last_;
    stored::v1::CoreStep& step = Append(use.acquires ? STEP_KIND_ACQUIRE : STEP_KIND_RELEASE);
    step.set_port(ports_.PortOf(core_, use));
    step.set_objects(use.objects);
    if (!use.is_of_fifo) return;
    const int32_t held = held_[step.port()];
    held_[step.port()] = use.acquires ? std::max(held, use.objects) : held - use.objects;
    if (held_[step.port()] <= 0) held_.erase(step.port());
    if (use.acquires && held >= use.objects) AllowSkipFrom(before);
  }

  void WriteCall(const std::string& callee) {
    static const MlirPattern kMarker("event_?([01])");
    if (int number = 0; RE2::FullMatch(callee, kMarker, &number)) {
      Append(number == 0 ? STEP_KIND_EVENT0 : STEP_KIND_EVENT1);
      return;
    }
    const auto& functions = program_.functions();
    const auto found = std::ranges::find(functions, callee);
    if (found != functions.end())
      Append(STEP_KIND_CALL).set_function(static_cast<int32_t>(found - functions.begin()));
  }

  // Nothing unless its bounds are constants.
  std::optional<int64_t> TripsOf(const MlirOp& loop) const {
    static const MlirPattern kBounds(R"(= (%|\d+)\s+to (%|\d+)(?:\s+step (%|\d+))?)");
    std::array<std::string, 3> words;
    if (!RE2::PartialMatch(loop.text, kBounds, &words.at(0), &words.at(1), &words.at(2)))
      return std::nullopt;
    const auto value = [&](const std::string& word) {
      return constants_.contains(word) ? constants_.at(word) : ParseInt(word).value_or(-1);
    };
    const int64_t step = words[2].empty() ? 1 : value(words[2]);
    if (std::min(value(words[0]), value(words[1])) < 0 || step <= 0) return std::nullopt;
    const int64_t range = value(words[1]) - value(words[0]);
    return range <= 0 ? 0 : (range - 1) / step + 1;
  }

  void WriteLoop(const MlirOp& loop) {
    const std::optional<int64_t> trips = TripsOf(loop);
    if (trips && *trips <= most_unrolled_) {
      for (int64_t i = 0; i < *trips; ++i) WriteRegion(loop);
      return;
    }
    const int32_t before = last_;
    // The first trip differs from the others if it leaves objects held.
    for (int trip = 0; trip < 2; ++trip) {
      const std::map<int32_t, int32_t> held_before = held_;
      Append(STEP_KIND_UNSPECIFIED);
      const int32_t top = last_;
      WriteRegion(loop);
      if (trip == 0 && held_ != held_before) continue;
      Join(last_, top);
      break;
    }
    if (!trips) AllowSkipFrom(before);
  }

  static bool ShowsInTrace(const MlirOp& op) {
    bool shows = false;
    ForEachOpIn(op, [&](const MlirOp& inner) {
      shows = shows || inner.name.starts_with("aie.") || inner.name.ends_with("call");
    });
    return shows;
  }

  void WriteOp(const MlirOp& op) {
    static const MlirPattern kConstant(R"(constant (\d+) :)");
    if (int64_t value = 0;
        op.name == "arith.constant" && RE2::PartialMatch(op.text, kConstant, &value))
      constants_[op.result] = value;
    for (const LockUse& use : design_.LockUsesOf(op)) WriteLockUse(use);
    if (const std::string callee = CalleeOf(op); !callee.empty()) WriteCall(callee);
    if (op.name == "aie.event")
      Append(Contains(op.text, "1") ? STEP_KIND_EVENT1 : STEP_KIND_EVENT0);
    if (!ShowsInTrace(op)) return;
    if (op.name.ends_with(".for") || op.name == "scf.while" || op.name == "do")
      return WriteLoop(op);
    const int32_t before = last_;
    WriteRegion(op);
    AllowSkipFrom(before);
  }

  void WriteRegion(const MlirOp& region) {
    static const MlirPattern kLabel(R"((\^\w+))");
    std::map<std::string, int32_t> blocks;
    const auto block = [&](const std::string& label) {
      if (!blocks.contains(label)) blocks[label] = NewStep();
      return blocks.at(label);
    };
    const int32_t first = last_;
    std::vector<int32_t> exits;
    for (const MlirOp& op : region.body) {
      if (is_full()) return;
      if (op.name.starts_with('^')) {
        // Only a region's first block is entered without a branch.
        if (&op == &region.body.front()) Join(first, block(op.name));
        last_ = block(op.name);
      } else if (op.name.starts_with("cf.")) {
        for (const std::string& label : AllMatches(op.text, kLabel))
          Join(last_, block(Lower(label)));
      } else if (op.name == "aie.end" && !blocks.empty()) {
        exits.push_back(last_);
      } else {
        WriteOp(op);
      }
    }
    // Each region takes a step, so that loops within loops cannot multiply unnoticed.
    if (exits.empty()) exits.push_back(last_);
    last_ = NewStep();
    for (const int32_t exit : exits) Join(exit, last_);
  }

  const MlirDesign& design_;
  TileIndex core_;
  const DesignPorts& ports_;
  int64_t most_unrolled_;
  stored::v1::CoreProgram& program_;
  int32_t last_ = 0;
  std::map<std::string, int64_t> constants_;
  // Objects, by port.
  std::map<int32_t, int32_t> held_;
};

}  // namespace

stored::v1::CoreProgram ProgramOf(const MlirDesign& design, TileIndex core,
                                  const DesignPorts& ports) {
  stored::v1::CoreProgram program;
  for (std::string& function : FunctionsOf(*design.tiles[core].core))
    program.add_functions(std::move(function));
  for (const int64_t most_unrolled : {16, 4, 1}) {
    if (ProgramWriter(design, core, ports, most_unrolled, program).Write()) break;
    program.clear_steps();
  }
  return program;
}

}  // namespace fabscope::aie
