#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>
#include "../pairs.h"

struct node { long key; struct node *next; char rest[48]; };
enum { NODES = 1 << 18 };
KERNEL long walk(struct node *n, long count)
{
	long sum = 0;
	for (; count--; n = n->next) // list: pointer-chase
		sum += n->key; // list: pointer-chase
	return sum;
}
KERNEL long total(const long *keys, long count)
{
	long sum = 0;
	for (long i = 0; i < count; i++)
		sum += keys[i];
	return sum;
}
void list_slow(void)
{
	ONCE(struct node, nodes, NODES)
		for (long i = 0; i < NODES; i++)
			nodes[i].next = &nodes[(i * 1664525 + 1013904223) % NODES];
	KEEP(walk(nodes, opaque(NODES)));
}
void list_twin(void)
{
	ONCE(long, keys, NODES) memset(keys, 1, NODES * sizeof *keys);
	KEEP(total(keys, opaque(NODES)));
}

KERNEL long probe(const long *table, long mask)
{
	long sum = 0;
	for (long i = 0; i < 1000000; i++)
		sum += table[mix(i) & mask]; // table: cache-miss
	return sum;
}
void table_slow(void)
{
	ONCE(long, table, 1 << 23) memset(table, 1, 8 << 23);
	KEEP(probe(table, opaque((1 << 23) - 1)));
}
void table_twin(void)
{
	ONCE(long, table, 1 << 10) memset(table, 1, 8 << 10);
	KEEP(probe(table, opaque((1 << 10) - 1)));
}

enum { N = 512 };
float a[N][N], b[N][N], c[N][N];
KERNEL void matrix_slow(void)
{
	memset(b, 0, sizeof b);
	for (int i = 0; i < N / 8; i++)
		for (int j = 0; j < N; j++) {
			float sum = 0;
			for (int k = 0; k < N; k++)
				sum += a[i][k] * b[k][j]; // matrix: stride
			c[i][j] = sum;
		}
}
KERNEL void matrix_twin(void)
{
	memset(b, 0, sizeof b);
	for (int i = 0; i < N / 8; i++)
		for (int k = 0; k < N; k++)
			for (int j = 0; j < N; j++)
				c[i][j] += a[i][k] * b[k][j];
}

struct account { long balance; char name[120]; };
KERNEL long balances(const struct account *all, long count)
{
	long sum = 0;
	for (long i = 0; i < count; i++)
		sum += all[i].balance; // record: stride
	return sum;
}
void record_slow(void)
{
	ONCE(struct account, all, NODES) memset(all, 1, NODES * sizeof *all);
	KEEP(balances(all, opaque(NODES)));
}
void record_twin(void) { list_twin(); }

KERNEL double sum1(const double *x, long n)
{
	double sum = 0;
	for (long i = 0; i < n; i++)
		sum += x[i]; // sum: dependency-chain
	return sum;
}
KERNEL double sum8(const double *x, long n)
{
	double s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0;
	for (long i = 0; i < n; i += 8) {
		s0 += x[i], s1 += x[i + 1], s2 += x[i + 2], s3 += x[i + 3];
		s4 += x[i + 4], s5 += x[i + 5], s6 += x[i + 6], s7 += x[i + 7];
	}
	return s0 + s1 + s2 + s3 + s4 + s5 + s6 + s7;
}
double doubles[4096];
void sum_slow(void) { for (int i = 0; i < 500; i++) KEEP(sum1(doubles, opaque(4096))); }
void sum_twin(void) { for (int i = 0; i < 500; i++) KEEP(sum8(doubles, opaque(4096))); }

KERNEL uint64_t remainders(uint64_t m)
{
	uint64_t sum = 0;
	for (uint64_t i = 0; i < 1000000; i++)
		sum += i * 0x9e3779b97f4a7c15 % m; // modulo: division
	return sum;
}
KERNEL uint64_t masks(uint64_t m)
{
	uint64_t sum = 0;
	for (uint64_t i = 0; i < 1000000; i++)
		sum += i * 0x9e3779b97f4a7c15 & (m - 1);
	return sum;
}
void modulo_slow(void) { KEEP(remainders(opaque(1024))); }
void modulo_twin(void) { KEEP(masks(opaque(1024))); }

atomic_long hits;
KERNEL void counter_slow(void)
{
	for (long i = 0; i < 1000000; i++)
		atomic_fetch_add(&hits, mix(i) & 1); // counter: atomic
}
KERNEL void counter_twin(void)
{
	long local = 0;
	for (long i = 0; i < 1000000; i++)
		local += mix(i) & 1;
	atomic_fetch_add(&hits, local);
}

struct { _Alignas(64) atomic_long sent; atomic_long received; _Alignas(64) atomic_long apart; } stats;
KERNEL void *bump(void *counter)
{
	for (long i = 0; i < 5000000; i++)
		atomic_fetch_add((atomic_long *)counter, 1); // shared: false-sharing
	return NULL;
}
static void both(atomic_long *first, atomic_long *second)
{
	pthread_t other;
	pthread_create(&other, NULL, bump, first);
	bump(second);
	pthread_join(other, NULL);
}
void shared_slow(void) { both(&stats.sent, &stats.received); }
void shared_twin(void) { both(&stats.sent, &stats.apart); }

enum { BYTES = 1 << 20 };
KERNEL long filter(const uint8_t *in, uint8_t *out)
{
	long kept = 0;
	for (long i = 0; i < BYTES; i++)
		if (in[i] >= 128) // filter: mispredict
			out[kept++] = in[i];
	return kept;
}
uint8_t filtered[BYTES];
void filter_slow(void)
{
	ONCE(uint8_t, in, BYTES) for (long i = 0; i < BYTES; i++) in[i] = mix(i);
	KEEP(filter(in, filtered));
}
void filter_twin(void)
{
	ONCE(uint8_t, in, BYTES) for (long i = 0; i < BYTES; i++) in[i] = i * 256 / BYTES;
	KEEP(filter(in, filtered));
}

KERNEL void scale1(float *y, const float *x, long n)
{
#pragma clang loop vectorize(disable)
	for (long i = 0; i < n; i++)
		y[i] += 3 * x[i]; // scale: scalar
}
typedef float floats __attribute__((vector_size(32), aligned(4)));
KERNEL __attribute__((target("avx2"))) void scale8(floats *y, const floats *x, long n)
{
	for (long i = 0; i < n / 8; i++)
		y[i] += 3 * x[i];
}
void scale_slow(void) { for (int i = 0; i < 500; i++) scale1(a[0], b[0], opaque(2048)); }
void scale_twin(void) { for (int i = 0; i < 500; i++) scale8((floats *)a, (floats *)b, opaque(2048)); }

#define STIR(x, y) x += y ^ i
#define STIR4(p, q) STIR(p##0, q##1), STIR(p##1, q##2), STIR(p##2, q##3), STIR(p##3, q##0)
#define FOUR(p) long p##0 = opaque(1), p##1 = opaque(2), p##2 = opaque(3), p##3 = opaque(4)
#define ALL(p) (p##0 + p##1 + p##2 + p##3)
KERNEL void state_slow(void)
{
	FOUR(p); FOUR(q); FOUR(r); FOUR(s); FOUR(t); FOUR(u); FOUR(v);
	for (long i = 0; i < 200000; i++)
		STIR4(p, p), STIR4(q, q), STIR4(r, r), STIR4(s, s), STIR4(t, t), STIR4(u, u), STIR4(v, v); // state: spill
	KEEP(ALL(p) + ALL(q) + ALL(r) + ALL(s) + ALL(t) + ALL(u) + ALL(v));
}
KERNEL void state_twin(void)
{
	FOUR(p); FOUR(q);
	for (long i = 0; i < 700000; i++)
		STIR4(p, p), STIR4(q, q);
	KEEP(ALL(p) + ALL(q));
}

static inline long clamp(long x) { return opaque(x) > 100 ? 100 : x; }
KERNEL long clamp_apart(long x) { return clamp(x); }
KERNEL void tiny_slow(void)
{
	long sum = 0;
	for (long i = 0; i < 1000000; i++)
		sum += clamp_apart(i); // tiny: call-overhead
	KEEP(sum);
}
KERNEL void tiny_twin(void)
{
	long sum = 0;
	for (long i = 0; i < 1000000; i++)
		sum += clamp(i);
	KEEP(sum);
}

KERNEL void buffer_slow(void)
{
	for (long i = 0; i < 100000; i++) {
		long *p = malloc(2000 + i % 64); // buffer: allocation
		*p = i;
		KEEP(p);
		free(p); // buffer: allocation
	}
}
KERNEL void buffer_twin(void)
{
	long *p = malloc(2064);
	for (long i = 0; i < 1000000; i++) {
		*p = i;
		KEEP(p);
	}
	free(p);
}

static int sink(void)
{
	static int fd;
	return fd ? fd : (fd = open("/dev/null", O_WRONLY));
}
KERNEL void output_slow(void)
{
	for (long i = 0; i < 10000; i++) {
		char byte = mix(i);
		KEEP(write(sink(), &byte, 1)); // output: system-call
	}
}
KERNEL void output_twin(void)
{
	for (long i = 0; i < BYTES; i++)
		filtered[i] = mix(i);
	KEEP(write(sink(), filtered, BYTES));
}

KERNEL void touch(char *p)
{
	for (long i = 0; i < BYTES; i += 512)
		p[i] = 1; // fresh: page-fault
}
void fresh_slow(void)
{
	char *p = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	touch(p);
	munmap(p, BYTES);
}
void fresh_twin(void) { for (int i = 0; i < 500; i++) touch((char *)filtered); }

#ifdef __clang__
#define DEBUG_BUILD __attribute__((optnone))
#else
#define DEBUG_BUILD __attribute__((optimize("O0")))
#endif
KERNEL DEBUG_BUILD long checksum0(const uint8_t *p, long n)
{
	long low = 1, high = 0;
	for (long i = 0; i < n; i++) { // debug: unoptimised
		low += p[i]; // debug: unoptimised
		high += low; // debug: unoptimised
	}
	return low ^ high;
}
KERNEL long checksum2(const uint8_t *p, long n)
{
	long low = 1, high = 0;
	for (long i = 0; i < n; i++) {
		low += p[i];
		high += low;
	}
	return low ^ high;
}
void debug_slow(void) { KEEP(checksum0(filtered, opaque(BYTES))); }
void debug_twin(void) { KEEP(checksum2(filtered, opaque(BYTES))); }

int main(int argc, char **argv)
{
	static const struct variant all[] = {
		PAIR(list), PAIR(table), PAIR(matrix), PAIR(record), PAIR(sum), PAIR(modulo), PAIR(counter), PAIR(shared),
		PAIR(filter), PAIR(scale), PAIR(state), PAIR(tiny), PAIR(buffer), PAIR(output), PAIR(fresh), PAIR(debug), {0},
	};
	return run(argv[0], all);
}
