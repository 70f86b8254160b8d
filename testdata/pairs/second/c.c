#include <pthread.h>
#include <unistd.h>
#include "../pairs.h"

struct entry { uint64_t key; struct entry *next; };
enum { ENTRIES = 1 << 19 };
KERNEL long chained(struct entry **buckets, long count)
{
	long found = 0;
	for (long i = 0; i < 2000; i++)
		for (struct entry *e = buckets[mix(i) % count]; e; e = e->next) // chains: pointer-chase
			found += e->key == (uint64_t)i; // chains: pointer-chase
	return found;
}
void chains_slow(void)
{
	static struct entry *buckets[1 << 13];
	ONCE(struct entry, all, ENTRIES)
		for (long i = 0; i < ENTRIES; i++) {
			struct entry **head = &buckets[mix(i) % (1 << 13)];
			all[i] = (struct entry){i, *head};
			*head = &all[i];
		}
	KEEP(chained(buckets, 1 << 13));
}
KERNEL void chains_twin(void)
{
	ONCE(uint64_t, keys, ENTRIES) memset(keys, 1, 8 * ENTRIES);
	long found = 0;
	for (long i = 0; i < 2000; i++)
		for (long k = 0; k < 64; k++)
			found += keys[mix(i) % (1 << 13) * 64 + k] == (uint64_t)i;
	KEEP(found);
}

KERNEL double sparse(const double *x, const int *column, const double *weight, long n)
{
	double sum = 0;
	for (long i = 0; i < n; i++)
		sum += weight[i] * x[column[i]]; // sparse: cache-miss
	return sum;
}
static void multiply(int scattered)
{
	enum { WIDE = 1 << 22, USED = 1 << 19 };
	ONCE(double, x, WIDE) memset(x, 0, 8 * WIDE);
	ONCE(int, column, USED) for (long i = 0; i < USED; i++) column[i] = scattered ? mix(i) % WIDE : i;
	KEEP(sparse(x, column, x, opaque(USED)));
}
void sparse_slow(void) { multiply(1); }
void sparse_twin(void) { multiply(0); }

KERNEL void brighten(uint32_t *image, int width, int height, int by_column)
{
	if (by_column) {
		for (int x = 0; x < width; x++)
			for (int y = 0; y < height; y++)
				image[y * width + x] += x ^ y; // image: stride
	} else {
		for (int y = 0; y < height; y++)
			for (int x = 0; x < width; x++)
				image[y * width + x] += x ^ y;
	}
}
static uint32_t pixels[1920 * 1080];
void image_slow(void) { brighten(pixels, opaque(1920), opaque(1080), opaque(1)); }
void image_twin(void) { brighten(pixels, opaque(1920), opaque(1080), opaque(0)); }

static double coefficients[64];
KERNEL double horner(double x, long n)
{
	double y = 0;
	for (long i = 0; i < n; i++)
		y = y * x + coefficients[i & 63]; // horner: dependency-chain
	return y;
}
KERNEL void horners(double *restrict y, const double *restrict x, long n)
{
	for (long i = 0; i < n; i++)
		for (int lane = 0; lane < 64; lane++)
			y[lane] = y[lane] * x[lane] + coefficients[i & 63];
}
void horner_slow(void) { KEEP(coefficients); KEEP(horner(opaque(0), opaque(1 << 20))); }
void horner_twin(void) { static double y[64], x[64]; KEEP(coefficients); KEEP(y); KEEP(x); horners(y, x, opaque(1 << 14)); }

static float samples[4096], scaled[4096];
KERNEL void normalise(float peak)
{
	for (int i = 0; i < 4096; i++)
		scaled[i] = samples[i] / peak; // peak: division
}
KERNEL void amplify(float gain)
{
	for (int i = 0; i < 4096; i++)
		scaled[i] = samples[i] * gain;
}
void peak_slow(void) { for (int i = 0; i < 500; i++) { KEEP(samples); normalise(opaque(3)); KEEP(scaled); } }
void peak_twin(void) { for (int i = 0; i < 500; i++) { KEEP(samples); amplify(1.0f / opaque(3)); KEEP(scaled); } }

static pthread_spinlock_t lock = 1;
static long balance;
KERNEL void spin_slow(void)
{
	pthread_spin_init(&lock, 0);
	for (long i = 0; i < 200000; i++) {
		pthread_spin_lock(&lock); // spin: atomic
		balance += i;
		pthread_spin_unlock(&lock);
	}
}
KERNEL void spin_twin(void)
{
	pthread_spin_init(&lock, 0);
	pthread_spin_lock(&lock);
	for (long i = 0; i < 2000000; i++)
		KEEP(balance += i);
	pthread_spin_unlock(&lock);
}

static _Alignas(64) volatile long partial[32];
KERNEL void *accumulate(void *slot)
{
	for (long i = 0; i < 30000000; i++)
		partial[(long)slot] += i & 3; // sums: false-sharing
	return NULL;
}
static void in_parallel(long other_slot)
{
	pthread_t other;
	pthread_create(&other, NULL, accumulate, (void *)other_slot);
	accumulate((void *)opaque(0));
	pthread_join(other, NULL);
}
void sums_slow(void) { in_parallel(1); }
void sums_twin(void) { in_parallel(16); }

KERNEL long large(const int *values, long n)
{
	long sum = 0;
	for (int pass = 0; pass < 16; pass++)
		for (long i = 0; i < n; i++)
			if (values[i] >= 128) // sorted: mispredict
				sum += opaque(values[i]);
	return sum;
}
static void threshold(int sorted)
{
	enum { COUNT = 1 << 17 };
	ONCE(int, values, COUNT) for (long i = 0; i < COUNT; i++) values[i] = sorted ? i * 256 / COUNT : mix(i) % 256;
	KEEP(large(values, opaque(COUNT)));
}
void sorted_slow(void) { threshold(0); }
void sorted_twin(void) { threshold(1); }

KERNEL long interpret(const uint8_t *code, long n)
{
	long a = 1, b = 3;
	for (long i = 0; i < n; i++)
		switch (code[i]) { // opcode: mispredict
		case 0: a += b; break;
		case 1: a ^= b << 3; break;
		case 2: b += a >> 1; break;
		case 3: b += a * 5; break;
		case 4: a -= 9 * b; break;
		case 5: b ^= a >> 2; break;
		}
	return a + b;
}
static void execute(int regular)
{
	ONCE(uint8_t, code, 1 << 19) for (long i = 0; i < 1 << 19; i++) code[i] = (regular ? i : mix(i)) % 6;
	KEEP(interpret(code, opaque(1 << 19)));
}
void opcode_slow(void) { execute(0); }
void opcode_twin(void) { execute(1); }

KERNEL void invert1(volatile uint8_t *out, const uint8_t *in, long n)
{
	for (long i = 0; i < n; i++)
		out[i] = 255 - in[i]; // invert: scalar
}
typedef uint8_t bytes __attribute__((vector_size(32), aligned(1)));
KERNEL __attribute__((target("avx2"))) void invert32(bytes *out, const bytes *in, long n)
{
	for (long i = 0; i < n / 32; i++)
		out[i] = 255 - in[i];
}
void invert_slow(void) { for (int i = 0; i < 200; i++) invert1((uint8_t *)scaled, (uint8_t *)samples, opaque(16384)); }
void invert_twin(void) { for (int i = 0; i < 2000; i++) invert32((bytes *)scaled, (bytes *)samples, opaque(16384)); }

static long twice(long x) { return 2 * x; }
static inline long fold(long (*step)(long))
{
	long sum = 0;
	for (long i = 0; i < 1000000; i++)
		sum += step(opaque(i)); // hook: call-overhead
	return sum;
}
KERNEL void hook_slow(void) { KEEP(fold((long (*)(long))opaque((long)twice))); }
KERNEL void hook_twin(void) { KEEP(fold(twice)); }

static const char *volatile word = "a short word";
KERNEL void copy_slow(void)
{
	for (long i = 0; i < 100000; i++) {
		char *copy = strdup(word); // copy: allocation
		KEEP(copy);
		free(copy); // copy: allocation
	}
}
KERNEL void copy_twin(void)
{
	for (long i = 0; i < 100000; i++) {
		char copy[64];
		KEEP(strcpy(copy, word));
	}
}

KERNEL void parent_slow(void)
{
	for (long i = 0; i < 10000; i++)
		KEEP(mix(i) + getppid()); // parent: system-call
}
KERNEL void parent_twin(void)
{
	long parent = getppid();
	for (long i = 0; i < 10000000; i++)
		KEEP(mix(i) + parent);
}

KERNEL void scratch_slow(void)
{
	char *p = malloc(40 << 20);
	memset(p, 1, 4 << 20); // scratch: page-fault
	KEEP(p);
	free(p);
}
KERNEL void scratch_twin(void)
{
	ONCE(char, p, 1 << 18) KEEP(p);
	for (int i = 0; i < 500; i++)
		KEEP(memset(p, 1, 1 << 18));
}

int main(int argc, char **argv)
{
	static const struct variant all[] = {
		PAIR(chains), PAIR(sparse), PAIR(image), PAIR(horner), PAIR(peak), PAIR(spin), PAIR(sums), PAIR(sorted),
		PAIR(opcode), PAIR(invert), PAIR(hook), PAIR(copy), PAIR(parent), PAIR(scratch), {0},
	};
	return run(argv[0], all);
}
