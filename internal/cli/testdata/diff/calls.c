/* INLINE says whether scramble is inlined, and ROUNDS how much work update asks of a library. */
#include "external/library.h"

volatile unsigned long sink, divisor = 7;

INLINE static unsigned long scramble(unsigned long h)
{
	for (int i = 0; i < 200; i++)
		h += ~h / divisor;
	return h;
}

__attribute__((noinline)) unsigned long update(unsigned long h)
{
	h = scramble(h);
	h = library_inline(h, ROUNDS);
	h = library_call(h, ROUNDS);
	return h + sink;
}

int main(void)
{
	unsigned long h = 1;
	for (int i = 0; i < 30000; i++)
		h = update(h);
	return h == 42;
}
