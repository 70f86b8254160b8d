// No function has a loop, though in each a case of a switch leads to another indirect jump.
typedef long (*operation)(long, long);

// Some compilers want a dozen cases before they make a table.
#define CASES(C) C(0) C(1) C(2) C(3) C(4) C(5) C(6) C(7) C(8) C(9) C(10) C(11) C(12) C(13)
#define TAIL_CALL(n) case n: return ops[n](a + n, b);
#define CALL(n) case n: a = ops[n](a, n) * (n + 2); break;

long bare(long a, long b, const operation *ops, int op)
{
	switch (op) { CASES(TAIL_CALL) }
	return 0;
}

long framed(long a, long b, const operation *ops)
{
	switch (ops[0](a, b)) { CASES(TAIL_CALL) }
	return 0;
}

long twice(long a, const operation *ops, int first, int second)
{
	switch (first) { CASES(CALL) }
	switch (second) { CASES(CALL) }
	return a;
}
