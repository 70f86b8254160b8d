#include "shapes.h"
using namespace geometry;

Point<int> points[64];
Point<long> wide[64];
volatile int sink;

__attribute__((cold, noinline)) void complain(int v) { sink = v; }

int main(int argc, char **)
{
	struct Local {
		__attribute__((noinline)) static int twice(int v) { return v * 2 + sink; }
	};
	auto far = [argc](const Point<int> &p) __attribute__((noinline)) { return p.norm() > argc ? p.x : p.y; };
	for (int i = 0; i < argc; i++) {
		points[i] = {scale(i), Local::twice(i)};
		if (points[i].norm() == 12345) {
			complain(i);
			complain(points[i].dot(points[0]));
		}
	}
	return fold(points, argc, far) + shared(points[1]) + farthest(wide, argc);
}
