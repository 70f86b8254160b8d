/* Each call_X calls X and nothing else. There are no headers, so that it builds for any target. */
extern int alpha(int), beta(int), gamma_(int), variable;

int call_alpha(int n) { return alpha(n) + 1; }
int call_beta(int n) { return beta(n) + 2; }
int call_gamma_(int n) { return gamma_(n) + 3; }

/* Taking the address moves the stub to .plt.got on x86. */
void *address_of_beta(void) { return (void *)beta; }
int read_variable(void) { return variable; }

static int chosen(int n) { return n * 7; }
static void *choose(void) { return variable ? (void *)chosen : (void *)call_alpha; }
#if !defined __i386__ && !defined __riscv /* where GNU ld cannot link clang's call of a hidden one */
__attribute__((visibility("hidden")))
#endif
__attribute__((ifunc("choose"))) int indirect(int);
int call_indirect(int n) { return indirect(n) + 4; }

int loop(volatile int *p, int n)
{
	int sum = 0;
	while (n--)
		if (*p & 1)
			sum += *p;
	return sum;
}
