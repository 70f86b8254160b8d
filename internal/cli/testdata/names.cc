// Each way in which a name can mean more than one function, or a part of one. Its loops are so short that many samples
// land just past the code that caused them.
#define KEEP __attribute__((noipa))

static volatile long sink;

// Both called and inlined.
long work(long n) {
	long x = n;
	while (n--) x = x * 7 + (x >> 3);
	return x;
}
long (*volatile pointer)(long) = work;

// Only inlined, and ends in its slow instruction.
static inline long step(long x, long by) { return (x | 1L << 60) / by; }

struct Arena {
	KEEP long grab(long n) {
		while (n--) sink += n;
		return sink;
	}
	KEEP long reserve(long n) {
		while (n--) sink -= n;
		return sink;
	}
};

KEEP long grab(long n) {
	while (n--) sink ^= n;
	return sink;
}

KEEP __attribute__((flatten)) long host(long n) {
	for (long i = 1; i < n / 4; i++) sink = step(sink, i);
	return work(n) + 1;
}

int main(int argc, char **) {
	Arena arena;
	long n = argc * 40000000L;
	return pointer(n) + host(n) + arena.grab(n) + arena.reserve(n) + grab(n) == 0;
}
