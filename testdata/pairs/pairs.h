// Runs the case that the program is named after, again and again for a fifth of a second.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KERNEL __attribute__((noinline))
#define PAIR(name) {#name "-slow", name##_slow}, {#name "-twin", name##_twin}
#define KEEP(value) do { __auto_type kept = (value); __asm__ volatile("" : : "g"(kept) : "memory"); } while (0)
#ifdef __cplusplus
#define __auto_type auto
#endif
// Memory that is allocated, and prepared by the statement that follows, only the first time.
#define ONCE(type, name, count) static type *name; if (!name && (name = (type *)aligned_alloc(64, sizeof(type) * (count))))

struct variant { const char *name; void (*run)(void); };

static inline uint64_t mix(uint64_t x)
{
	x *= 0x9e3779b97f4a7c15;
	x ^= x >> 32;
	x *= 0xd6e8feb86659fd93;
	return x ^ x >> 32;
}

// Hides a number from the optimiser.
static inline long opaque(long n) { __asm__ volatile("" : "+r"(n)); return n; }

static int run(const char *path, const struct variant *v)
{
	for (; v->name; v++) {
		if (strcmp(strrchr(path, '/') + 1, v->name) == 0) {
			v->run();
			for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;)
				v->run();
			return 0;
		}
	}
	return 1;
}
