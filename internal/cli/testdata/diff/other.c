extern volatile unsigned long sink;

__attribute__((noinline)) static unsigned long step(unsigned long x)
{
	for (int i = 0; i < 1000; i++)
		x = x * 5 + sink;
	return x;
}

unsigned long other(unsigned long x) { return step(x) + 1; }
