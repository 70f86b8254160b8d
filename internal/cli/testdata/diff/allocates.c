/* With -DTAKE=malloc its time goes on an allocator that only call chains lead back to line 10. */
#include <stdlib.h>

static char kept[4096];
void *reuse(size_t size) { return kept; }
void *(*volatile take)(size_t) = TAKE;

__attribute__((noinline)) void *fresh(size_t size)
{
	char *block = take(size);
	*block = 0;
	return block;
}

int main(void)
{
	for (int i = 0; i < 10000000; i++) {
		void *block = fresh(2000);
		if (block != kept)
			free(block);
	}
}
