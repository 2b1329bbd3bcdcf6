#pragma once

// Compiles a function twice, and the program picks at its start: once for any x86-64, and once for
// those with AVX2. What it calls gains only if that is inlined.
#if defined(__x86_64__) && !defined(__clang__)
#define FABSCOPE_VECTOR_CLONES [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define FABSCOPE_VECTOR_CLONES
#endif

namespace fabscope {

// For code that names the instructions itself.
inline bool HasAvx2() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
#else
  return false;
#endif
}

}  // namespace fabscope
