#include "server/import/gprof/demangler.h"

#include <cstdlib>
#include <memory>
#include <stdexcept>

// libiberty would declare it otherwise than the C library does.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace fabscope::gprof {
namespace {

constexpr int64_t kMaxSourceNameBytes = 64 << 10;
// Parsing recurses once for each byte at worst. The GNU tools stop here too.
constexpr size_t kMaxSymbolBytes = 1024;

// Counts the parts of a name, as often as each is referred to. False once `room` runs out. The
// printer walks some parts without printing them, so a bound on its output is not enough.
bool PartsFit(const demangle_component* part, int64_t& room) {
  if (part == nullptr) return true;
  if (--room < 0) return false;
  switch (part->type) {
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_CTOR:
    case DEMANGLE_COMPONENT_DTOR:
    case DEMANGLE_COMPONENT_EXTENDED_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
      return true;
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
    case DEMANGLE_COMPONENT_LAMBDA:
      return PartsFit(part->u.s_unary_num.sub, room);
    default:
      return PartsFit(part->u.s_binary.left, room) && PartsFit(part->u.s_binary.right, room);
  }
}

// The printer holds no resources, so an exception may pass through it.
void AppendToName(const char* text, size_t size, void* name) {
  if (std::ssize(static_cast<std::string*>(name)->append(text, size)) > kMaxSourceNameBytes)
    throw std::length_error("name");
}

}  // namespace

std::optional<std::string> Demangler::SourceName(const std::string& symbol) {
  // Without the prefix, a C function named `f` would come back as `float`.
  if (!symbol.starts_with("_Z") || symbol.size() > kMaxSymbolBytes || budget_ <= 0)
    return std::nullopt;
  void* memory = nullptr;
  demangle_component* parts = cplus_demangle_v3_components(symbol.c_str(), DMGL_PARAMS, &memory);
  if (parts == nullptr) return std::nullopt;
  const std::unique_ptr<void, decltype(&std::free)> owner(memory, std::free);
  int64_t room = kMaxSourceNameBytes;
  std::string name;
  bool is_printed = false;
  try {
    is_printed = PartsFit(parts, room) &&
                 cplus_demangle_print_callback(DMGL_PARAMS, parts, AppendToName, &name) != 0;
  } catch (const std::length_error&) {
    is_printed = false;
  }
  budget_ -= std::max(kMaxSourceNameBytes - room, std::ssize(name));
  return is_printed ? std::optional(std::move(name)) : std::nullopt;
}

}  // namespace fabscope::gprof
