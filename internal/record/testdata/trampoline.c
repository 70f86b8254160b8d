// Spins under a copy of the trampoline that Python makes under -X perf: the "old" one, which keeps no frame pointer,
// or the "new" one. x86-64 only.
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define APART __attribute__((noinline, noclone))

typedef int trampoline(long, long, long, int (*)(void));

APART static int spin(void)
{
	while (clock() < CLOCKS_PER_SEC / 10)
		for (volatile int i = 0; i < 1000000; i++) {
		}
	return 1;
}

// It is too long to be taken for a stub, and ends in a jump.
APART static int evaluate(trampoline *call)
{
	__asm__ volatile(".fill 64, 1, 0x90");
	return call(0, 0, 0, spin);
}

int main(int argc, char **argv)
{
	static const char old[] = "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3";
	static const char new[sizeof old] = "\x55\x48\x89\xe5\xff\xd1\x5d\xc3";
	void *code = mmap(0, sizeof old, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(code, strcmp(argv[1], "old") ? new : old, sizeof old);
	mprotect(code, sizeof old, PROT_READ | PROT_EXEC);
	return evaluate(code) - 1;
}
