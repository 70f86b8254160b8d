/* The tests find their lines by the words in the comments. */
#include <assert.h>
#include <stdio.h>
#include "third_party/library.h"

long loads(long *a, long *b, long n)
{
	long sum = 0;
	for (long i = 0; i < n; i++) {
		__asm__ volatile("mov (%1,%0,8), %0" : "+r"(sum) : "r"(a)); /* first */
		__asm__ volatile("mov (%1,%0,8), %0" : "+r"(sum) : "r"(b)); /* second */
	}
	return sum;
}

long guess(long x, long y)
{
	if (x & 64) { /* branch */
		__asm__ volatile("add $1, %0; xor $5, %0" : "+r"(y));
	}
	return y;
}

long fib(long n)
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2); /* calls */
}

static inline long quotient(long x, long y)
{
	return x / y; /* divide */
}

long through(long x, long y)
{
	return outer(quotient, x, y); /* library */
}

long direct(long x, long y)
{
	return quotient(x, y) ^ 3;
}

double constants(double x, float y)
{
	assert(x > y);
	printf("%ld\n", (long)(y * 1.5f));
	return x * 0.25;
}

int main(void) { return 0; }
