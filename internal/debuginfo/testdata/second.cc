#include "shapes.h"
using namespace geometry;

extern volatile int sink;

#define TEN(x) x x x x x x x x x x
// Once discarded this lies at address 0, and is long enough to reach over the code that was kept.
void unused() { TEN(TEN(TEN(sink = 1;))) }

int scale(int v) { return v * 3 + sink; }

long farthest(const Point<long> *p, int n)
{
	long most = shared({n, sink});
	for (int i = 0; i < n; i++)
		if (p[i].norm() > most)
			most = p[i].norm();
	return most + fold(p, n, [](const Point<long> &q) { return q.norm(); });
}
