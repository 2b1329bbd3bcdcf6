#pragma once

// Compiles a function twice, and the program picks at its start: once for any x86-64, and once for
// those with AVX2. What it calls gains only if that is inlined.
#if defined(__x86_64__) && !defined(__clang__)
#define FABSCOPE_VECTOR_CLONES [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define FABSCOPE_VECTOR_CLONES
#endif
