// Each function is one loop that closes through a jump table of eight cases.
#define CASES \
	case 0: a += b; break; \
	case 1: a ^= b << 3; break; \
	case 2: a /= b | 1; break; \
	case 3: b += a * 7; break; \
	case 4: a -= 11 * b; break; \
	case 5: b ^= a >> 2; /* falls through */ \
	case 6: a *= b | 1; break; \
	case 7: b -= i; break;

long checked(const unsigned char *code, long n, long a, long b)
{
	for (long i = 0; i < n; i++)
		switch (code[i]) { CASES }
	return a + b;
}

long masked(const unsigned char *code, long n, long a, long b)
{
	for (long i = 0; i < n; i++)
		switch (code[i] & 7) { CASES }
	return a + b;
}

long unchecked(const unsigned char *code, long n, long a, long b)
{
	for (long i = 0; i < n; i++)
		switch (code[i]) { CASES default: __builtin_unreachable(); }
	return a + b;
}

long threaded(const unsigned char *code, long a, long b)
{
	static const void *const labels[] = {&&l0, &&l1, &&l2, &&l3, &&l4, &&l5, &&l6, &&l7};
#define NEXT goto *labels[*code++]
	NEXT;
l0: a += b; NEXT;
l1: a ^= b << 3; NEXT;
l2: a /= b | 1; NEXT;
l3: b += a * 7; NEXT;
l4: a -= 11 * b; NEXT;
l5: b ^= a >> 2; NEXT;
l6: a *= b | 1; NEXT;
l7: return a + b;
}
