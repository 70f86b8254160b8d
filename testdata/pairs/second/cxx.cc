#include <algorithm>
#include <functional>
#include <list>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>
#include "../pairs.h"

template <class Container> KERNEL long sum(const Container &all)
{
	return std::accumulate(all.begin(), all.end(), 0L); // linked: pointer-chase
}
void linked_slow()
{
	static std::list<long> all;
	if (all.empty()) {
		for (long i = 0; i < 200000; i++)
			all.push_back(mix(i) >> 40);
		all.sort();
	}
	KEEP(sum(all));
}
void linked_twin() { static std::vector<long> all(200000); KEEP(sum(all)); }

struct Body { float x, y, z, vx, vy, vz; char name[72]; };
KERNEL void bodies_slow()
{
	static std::vector<Body> bodies(200000);
	for (Body &b : bodies)
		b.x += b.vx; // bodies: stride
}
KERNEL void bodies_twin()
{
	static std::vector<float> x(200000), vx(200000);
	for (size_t i = 0; i < x.size(); i++)
		x[i] += vx[i];
}

KERNEL long read(std::shared_ptr<long> p) { return *p; }
KERNEL long peek(const std::shared_ptr<long> &p) { return *p; }
static std::shared_ptr<long> &threaded()
{
	static auto p = (std::thread([] {}).join(), std::make_shared<long>(1));
	return p;
}
KERNEL void owner_slow()
{
	auto &p = threaded();
	for (long i = 0; i < 200000; i++)
		KEEP(read(p)); // owner: atomic
}
KERNEL void owner_twin()
{
	auto &p = threaded();
	for (long i = 0; i < 200000; i++)
		KEEP(peek(p));
}

KERNEL void grow_slow()
{
	for (long i = 0; i < 10000; i++) {
		std::vector<int> few;
		for (int k = 0; k < 9; k++)
			few.push_back(k); // grow: allocation
		KEEP(few.data());
	} // grow: allocation
}
KERNEL void grow_twin()
{
	std::vector<int> few;
	for (long i = 0; i < 100000; i++) {
		few.clear();
		for (int k = 0; k < 9; k++)
			few.push_back(k);
		KEEP(few.data());
	}
}

template <class F> KERNEL long apply(const F &f)
{
	long sum = 0;
	for (long i = 0; i < 1000000; i++)
		sum += f(opaque(i)); // erased: call-overhead
	return sum;
}
void erased_slow() { KEEP(apply(std::function<long(long)>([](long x) { return x + 1; }))); }
void erased_twin() { KEEP(apply([](long x) { return x + 1; })); }

KERNEL void ring(std::vector<long> &slots, bool wrap)
{
	size_t at = 0, size = slots.size();
	if (wrap) {
		for (long i = 0; i < 1000000; i++)
			slots[at = (at + 1) % size] = i; // ring: division
	} else {
		for (long i = 0; i < 1000000; i++)
			slots[at = at + 1 == size ? 0 : at + 1] = i;
	}
}
void ring_slow() { static std::vector<long> slots(1000); ring(slots, opaque(1)); }
void ring_twin() { static std::vector<long> slots(1000); ring(slots, opaque(0)); }

int main(int, char **argv)
{
	static const variant all[] = {PAIR(linked), PAIR(bodies), PAIR(owner), PAIR(grow), PAIR(erased), PAIR(ring), {}};
	return run(argv[0], all);
}
