/* Several threads in a modest tree of calls, for recordings of millions of samples. Usage: calls CPU-SECONDS */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define APART __attribute__((noinline, noclone))

static clock_t end;

APART unsigned long scramble(unsigned long x)
{
	for (int i = 0; i < 200; i++)
		x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9 + i;
	return x;
}

APART unsigned long collatz(unsigned long x)
{
	unsigned long steps = 0;
	for (x = x % 1000 + 1; x != 1; steps++)
		x = x & 1 ? 3 * x + 1 : x / 2;
	return steps;
}

APART unsigned long descend(unsigned long x, int depth)
{
	if (depth == 0)
		return scramble(x) + collatz(x);
	if (x & 1)
		return descend(x / 2 + 7, depth - 1) ^ scramble(x);
	return descend(x / 2 + 3, depth - 1) * 3 + 1;
}

static void *run(void *seed)
{
	unsigned long x = (unsigned long)seed;
	while (clock() < end)
		for (int i = 0; i < 10000; i++)
			x += descend(x, 4);
	return (void *)x;
}

int main(int argc, char **argv)
{
	pthread_t other;
	end = (argc > 1 ? atof(argv[1]) : 1) * CLOCKS_PER_SEC;
	pthread_create(&other, NULL, run, (void *)2);
	run((void *)1);
	return pthread_join(other, NULL);
}
