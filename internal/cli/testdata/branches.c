/* Branches whose counts are known: 300 turns of one loop, with one call in three going to each of two functions. */
__attribute__((noinline)) static int rare(int x) { return x + 1; }
__attribute__((noinline)) static int common(int x) { return x + 2; }

int (*volatile handlers[])(int) = {rare, common, common};
volatile int sink;

__attribute__((noinline)) void turns(void)
{
	for (int i = 0; i < 300; i++) {
		if (i % 10 == 0)
			sink = i;
		sink = handlers[i % 3](i);
	}
}

void _start(void)
{
	turns();
	__asm__ volatile("syscall" : : "a"(60), "D"(0));
}
