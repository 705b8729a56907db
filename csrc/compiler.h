/* What compilers spell differently. */
#ifndef FASTVEC_COMPILER_H
#define FASTVEC_COMPILER_H

#if defined(__x86_64__) || defined(_M_X64)
#define FV_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define FV_ARM 1
#endif

#if defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline))
#define PRAGMA(text) _Pragma(#text)
#define UNROLLED PRAGMA(GCC unroll 16)
#define fv_prefetch(address) __builtin_prefetch(address)
/* Hides where a pointer came from, or GCC spends a register on each constant offset from it. */
#define OPAQUE(pointer) __asm__("" : "+r"(pointer))
#else
#define INLINE static inline
#define UNROLLED
#define fv_prefetch(address) ((void)(address))
#define OPAQUE(pointer)
#endif

/* A loop whose count the compiler knows, so that its arrays become registers. */
#define EACH(index, count) UNROLLED for (int index = 0; index < (count); index++)

/* Takes a line from other cores in one trip, where a read and then a write would make two. */
#if defined(__GNUC__) && defined(__x86_64__)
#define fv_prefetch_to_write(address) __asm__ volatile("prefetchw (%0)" : : "r"(address))
#elif defined(__GNUC__)
#define fv_prefetch_to_write(address) __builtin_prefetch(address, 1)
#else
#define fv_prefetch_to_write(address) ((void)(address))
#endif

/* The number of the lowest bit that is set. One must be. */
INLINE int fv_lowest_bit(unsigned long long bits) {
#if defined(__GNUC__)
    return __builtin_ctzll(bits);
#else
    int number = 0;
    while (!(bits >> number & 1)) number++;
    return number;
#endif
}

/* Keeps a vector in a register, or GCC loads it again for each use. */
#if defined(__GNUC__) && defined(__x86_64__)
#define IN_REGISTER(vector) __asm__("" : "+v"(vector))
#else
#define IN_REGISTER(vector)
#endif

/* Code between these two may use the named instructions, so no file needs flags of its own. */
#if defined(__clang__)
#define BEGIN_TARGET(names) PRAGMA(clang attribute push(__attribute__((target(names))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#elif defined(__GNUC__)
#define BEGIN_TARGET(names) PRAGMA(GCC push_options) PRAGMA(GCC target(names))
#define END_TARGET PRAGMA(GCC pop_options)
#else
#define BEGIN_TARGET(names)
#define END_TARGET
#endif

#endif
