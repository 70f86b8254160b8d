// Shared by two units, so that there are templates to merge, entries for dwz to move and calls for LTO to inline.
#define INLINE inline __attribute__((always_inline))

namespace geometry {
template <typename T> struct Point {
	T x, y;
	INLINE T dot(const Point &o) const { return x * o.x + y * o.y; }
	INLINE T norm() const { return dot(*this); }
};

template <typename T, typename F> __attribute__((noinline)) T fold(const Point<T> *p, int n, F f)
{
	T total = 0;
	for (int i = 0; i < n; i++)
		total += f(p[i]);
	return total;
}

__attribute__((noinline)) inline int shared(const Point<int> &p) { return p.norm() % 7; }
} // namespace geometry

long farthest(const geometry::Point<long> *p, int n);
int scale(int v);
