/* A kernel in miniature. VARIANT makes another build, with code of another length. */
#define noinline __attribute__((noinline))

long jiffies = 1;

noinline long schedule(long x)
{
#ifdef VARIANT
	for (int i = 0; i < x; i++)
		x = x * 31 + (x >> 7) / (i + 3);
#endif
	return x + jiffies; /* in schedule */
}

noinline long do_work(long x)
{
	return schedule(x) * 3; /* in do_work */
}
