// Spins under as many calls of descend as it is told, each with a frame of 200 bytes, and with the C library's
// qsort among its callers. A third argument puts an array of a megabyte under them all.
#include <stdlib.h>
#include <time.h>

#define APART __attribute__((noinline, noclone))

static long depth, millis;

APART static int spin(void)
{
	while (clock() < millis * (CLOCKS_PER_SEC / 1000))
		for (volatile int i = 0; i < 1000000; i++) {
		}
	return 1;
}

APART static int descend(long left)
{
	volatile char frame[190];
	frame[0] = left > 1 ? descend(left - 1) : spin();
	return frame[0];
}

APART static int compare(const void *a, const void *b)
{
	return descend(depth) + (a > b);
}

APART static int under_array(void)
{
	volatile char array[1 << 20];
	array[0] = descend(depth);
	return array[0];
}

int main(int argc, char **argv)
{
	char two[2] = {0};
	depth = atol(argv[1]);
	millis = atol(argv[2]);
	if (argc > 3)
		return under_array() - 1;
	qsort(two, 2, 1, compare);
	return 0;
}
