/* after.c is this file with lines added and one made cheap. other.c has a second static function named step. */
#define HOT __attribute__((noinline))

volatile unsigned long sink, divisor = 7;
unsigned long other(unsigned long);

HOT static unsigned long step(unsigned long x)
{
	for (int i = 0; i < 100; i++)
		x = x * 3 + sink;
	return x;
}

HOT unsigned long digest(unsigned long h)
{
	for (int i = 0; i < 400; i++) {
		h ^= sink;
		h += ~h / divisor / divisor / divisor;
		sink = h << 3;
	}
	return h;
}

int main(void)
{
	unsigned long h = 1;
	for (int i = 0; i < 30000; i++)
		h = other(step(digest(h)));
	return h == 42;
}
