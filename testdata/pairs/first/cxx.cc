#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>
#include "../pairs.h"

KERNEL void tree_slow()
{
	static std::map<uint64_t, long> tree;
	for (long i = tree.size(); i < 100000; i++)
		tree[mix(i)] = i;
	for (long i = 0; i < 100000; i++)
		KEEP(tree.find(mix(i))->second); // tree: pointer-chase
}
KERNEL void tree_twin()
{
	static std::vector<long> values(100000);
	for (long i = 0; i < 100000; i++)
		KEEP(values[i]);
}

KERNEL void count(std::vector<int> &bins)
{
	size_t mask = bins.size() - 1;
	for (long i = 0; i < 1000000; i++)
		bins[mix(i) & mask]++; // bins: cache-miss
}
void bins_slow() { static std::vector<int> bins(1 << 24); count(bins); }
void bins_twin() { static std::vector<int> bins(1 << 10); count(bins); }

static std::vector<int> &grid() { static std::vector<int> cells(2000 * 2000, 1); return cells; }
KERNEL void column_slow()
{
	const auto &cells = grid();
	long sum = 0, n = opaque(2000);
	for (long x = 0; x < n; x++)
		for (long y = 0; y < n; y++)
			sum += cells[y * n + x]; // column: stride
	KEEP(sum);
}
KERNEL void column_twin()
{
	const auto &cells = grid();
	long sum = 0, n = opaque(2000);
	for (long y = 0; y < n; y++)
		for (long x = 0; x < n; x++)
			sum += cells[y * n + x];
	KEEP(sum);
}

KERNEL void hash_slow()
{
	static std::string text(1 << 20, 'x');
	uint64_t h = 0;
	for (char c : text)
		h = (h ^ c) * 0x100000001b3; // hash: dependency-chain
	KEEP(h);
}
KERNEL void hash_twin()
{
	static std::string text(1 << 20, 'x');
	uint64_t h = 0;
	for (char c : text)
		h ^= c * 0x100000001b3;
	KEEP(h);
}

struct Point { double x = 3, y = 4; };
KERNEL void near_slow()
{
	static std::vector<Point> points(100000);
	long near = 0;
	for (const Point &p : points)
		near += std::sqrt(p.x * p.x + p.y * p.y) < 6; // near: division
	KEEP(near);
}
KERNEL void near_twin()
{
	static std::vector<Point> points(100000);
	long near = 0;
	for (const Point &p : points)
		near += p.x * p.x + p.y * p.y < 36;
	KEEP(near);
}

struct Shape { virtual long area() const = 0; };
struct Square final : Shape { long side = 2; long area() const override { return side * side; } };
struct Strip final : Shape { long length = 2; long area() const override { return length; } };
KERNEL void shape_slow()
{
	static Square square;
	static Strip strip;
	static std::vector<Shape *> shapes(200000, opaque(1) ? (Shape *)&square : &strip);
	long sum = 0;
	for (const Shape *s : shapes)
		sum += s->area(); // shape: call-overhead
	KEEP(sum);
}
KERNEL void shape_twin()
{
	static std::vector<Square> shapes(200000);
	long sum = 0;
	for (const Square &s : shapes)
		sum += s.area();
	KEEP(sum);
}

KERNEL void boxed_slow()
{
	for (long i = 0; i < 100000; i++) {
		auto p = std::make_unique<Point>(); // boxed: allocation
		KEEP(p.get());
	} // boxed: allocation
}
KERNEL void boxed_twin()
{
	for (long i = 0; i < 1000000; i++) {
		Point p;
		KEEP(&p);
	}
}

int main(int, char **argv)
{
	static const variant all[] = {PAIR(tree), PAIR(bins), PAIR(column), PAIR(hash), PAIR(near), PAIR(shape), PAIR(boxed), {}};
	return run(argv[0], all);
}
