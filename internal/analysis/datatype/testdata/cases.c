// Each "want" line lists all that the function after it touches, apart from numbers and pointers in its frame.
// A leading ? marks what only some builds touch, or can be seen to.
#define CASE __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))

struct link { struct link *next, *prev; };
struct leaf { int id; long hits; };
struct pair { long key; struct leaf *value; int spare; };
typedef struct { short x, y; } point;
struct tree {
	char name[12];
	struct leaf *leaf;
	struct link siblings;
	struct { long pad; struct leaf rows[6]; } table;
	union { int small; struct leaf *big; } u;
	unsigned dirty : 1, : 15, depth : 5;
	struct leaf *(*pick)(int);
	point at;
	long count;
	struct leaf *tail[];
};
struct hidden;

extern struct leaf elsewhere;
extern __thread struct leaf far_mine;
struct leaf *make_leaf(int);
struct pair *make_pair(int);
void *make_void(int);
void use(void *);

static struct tree root;
struct pair pairs[100];
long matrix[8][9];
__thread char padding[40] = {1};
__thread struct leaf mine;

// want: struct tree.leaf; struct leaf.hits
CASE long through_member(struct tree *t) { return t->leaf->hits; }

// want: struct tree.table.rows[3].hits; struct tree.at.y
CASE long nested(struct tree *t) { return t->table.rows[3].hits + t->at.y; }

// want: struct tree.table.rows[].hits
CASE long indexed(struct tree *t, long i) { return t->table.rows[i].hits; }

// want: struct tree.tail[]; struct leaf.id
CASE int flexible(struct tree *t, long i) { return t->tail[i]->id; }

// want: struct queue.late[]
struct queue { int early[4], late[4]; };
CASE int before_the_array(struct queue *q, long i) { return q->late[i - 1]; }

// want: struct tree.u.big; struct leaf.hits
CASE long in_union(struct tree *t) { return t->u.big->hits; }

// want: ?struct tree.depth; ?struct tree.dirty
CASE int bit_field(struct tree *t) { return t->depth; }

// want: point.y
CASE int by_typedef(const point *p) { return p->y; }

// want: struct pair.value; struct leaf.hits
CASE long array_of_structs(struct pair *p, long i) { return p[i].value->hits; }

// want: struct pair.value; struct leaf.id
CASE int loop_over_structs(struct pair *p, long n)
{
	int sum = 0;
	for (long i = 0; i < n; i++)
		sum += p[i].value->id;
	return sum;
}

// want: pairs=struct pair.value; struct leaf.id
CASE int loop_over_global(void)
{
	int sum = 0;
	for (long i = 0; i < 100; i++)
		sum += pairs[i].value->id;
	return sum;
}

// want: matrix=long
CASE long two_dimensions(long i, long j) { return matrix[i][j]; }

// want: root=struct tree.count; root=struct tree.table.rows[1].id
CASE void static_global(int v) { use(&root); root.count++; root.table.rows[1].id = v; }

// want: elsewhere=struct leaf.hits
CASE void other_unit(void) { elsewhere.hits++; }

// want: mine=struct leaf.hits
CASE void thread_local(void) { mine.hits++; }

// want: far_mine=struct leaf.hits
CASE void thread_local_elsewhere(void) { far_mine.hits++; }

// want: struct leaf.hits
CASE long call_result(int i) { return make_leaf(i)->hits + 1; }

// want: struct tree.pick; struct leaf.hits
CASE long indirect_result(struct tree *t) { return t->pick(1)->hits + 1; }

INLINE long weigh(void *p) { struct leaf *l = p; return l->hits; }

// want: struct leaf.hits
CASE long inlined(int i) { return weigh(make_void(i)) + 1; }

// want: struct link.next; struct tree.count; ?struct tree.siblings.next
CASE long container_of(struct link *head)
{
	long sum = 0;
	for (struct link *l = head->next; l != head; l = l->next) {
		struct tree *t = (struct tree *)((char *)l - __builtin_offsetof(struct tree, siblings));
		sum += t->count;
	}
	return sum;
}

// want: struct leaf.hits; struct leaf.id
CASE long on_stack(int i)
{
	struct leaf l;
	l.id = i;
	use(&l);
	return l.hits;
}

// want: struct leaf.hits; ?char
CASE long after_alloca(int n)
{
	struct leaf l;
	use(__builtin_alloca(n));
	use(&l);
	return l.hits;
}

INLINE long clobber_all(void)
{
#if defined __x86_64__
	__asm__ volatile("" ::: "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15");
#endif
	return 1;
}

// want: struct leaf.hits
CASE long spilled(void)
{
	struct leaf *a = make_leaf(1), *b = make_leaf(2);
	return make_leaf(3)[clobber_all() - 1].hits + a->hits + b->hits;
}

// want: struct tree.leaf; struct leaf.hits; struct leaf.id; struct tree.count; struct tree.at.x; struct tree.at.y
CASE long in_switch(struct tree *t, unsigned op)
{
	switch (op) {
	case 0: return t->leaf->hits;
	case 1: return t->leaf->id;
	case 2: return t->count;
	case 3: return t->at.x;
	case 4: return t->at.y;
	case 5: return make_leaf(1)->id;
	case 6: return t->count * 3;
	}
	return 0;
}

// want:
CASE long paths_disagree(int which)
{
	void *p = which ? (void *)make_leaf(1) : (void *)make_pair(2);
	__asm__ volatile("nop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop"); // too long to copy into each path
	return *(volatile long *)((char *)p + 8);
}

// want:
CASE long byte_offset(struct pair *p, long offset) { return *(long *)((char *)p + offset); }

// want:
CASE long past_the_end(struct leaf *l) { return ((struct tree *)l)->count; }

// want:
CASE long as_words(struct pair *p, long i) { return ((long *)p)[i]; }

// want: struct hidden.second
CASE long defined_elsewhere(struct hidden *h) { return ((long *)h)[1]; }

// want: struct twin.here
struct twin { long here; };
CASE long same_tag(struct twin *t) { return t->here; }
