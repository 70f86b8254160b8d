/* A pointer chase through more memory than any cache holds, so that one load takes nearly all of the time. */
#include <stdlib.h>
#include <time.h>

struct item {
	char kind;
	long id;
	char name[56];
	struct item *next;
};

#define N (1 << 20)

__attribute__((noinline)) struct item *chase(struct item *p)
{
	for (int i = 0; i < N / 4; i++)
		p = p->next;
	return p;
}

int main(void)
{
	struct item *items = calloc(N, sizeof *items), *p = items;
	for (unsigned long i = 0; i < N; i++)
		items[i].next = &items[(i * 1664525 + 1013904223) % N];
	for (clock_t end = clock() + CLOCKS_PER_SEC / 3; clock() < end;)
		p = chase(p);
	return p == NULL;
}
