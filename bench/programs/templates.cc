// Heavy on templates and inlining: one benchmark profiles it, and another profiles its compilation.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <regex>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

using Random = std::mt19937_64;

template <class T> T make(Random &r) { return static_cast<T>(r() % 5000); }
template <> std::string make(Random &r) { return "key" + std::to_string(r() % 5000); }
template <> std::pair<int, std::string> make(Random &r) { return {make<int>(r) % 7, make<std::string>(r)}; }
template <> std::tuple<short, double> make(Random &r) { return {make<short>(r), make<double>(r)}; }

template <class T> size_t containers(Random &r)
{
	std::vector<T> values(600);
	std::generate(values.begin(), values.end(), [&] { return make<T>(r); });
	std::deque<T> queue(values.begin(), values.end());
	std::map<T, std::shared_ptr<T>> tree;
	for (const T &v : values)
		tree.emplace(v, std::make_shared<T>(v));
	std::multiset<T, std::greater<>> bag(values.begin(), values.end());
	std::stable_sort(queue.begin(), queue.end());
	std::nth_element(values.begin(), values.begin() + 300, values.end());
	std::sort(values.begin(), values.end(), std::greater<>());
	values.erase(std::unique(values.begin(), values.end()), values.end());
	return tree.size() + bag.count(queue.front()) + values.size();
}

static size_t text(Random &r)
{
	static const std::regex pair(R"((\w+)=(\d+)(?:,|$))");
	std::ostringstream out;
	for (int i = 0; i < 200; i++)
		out << make<std::string>(r) << '=' << make<int>(r) << ',';
	std::unordered_map<std::string, std::variant<long, std::string>> seen;
	const std::string line = out.str();
	for (std::sregex_iterator m(line.begin(), line.end(), pair), end; m != end; ++m)
		if (long n = std::stol((*m)[2]); n % 2)
			seen[(*m)[1]] = n;
		else
			seen[(*m)[1]] = m->str();
	return seen.size() + std::regex_replace(line, std::regex("key[0-4]+"), "<$&>").size();
}

template <class... T> size_t everything(Random &r) { return (containers<T>(r) + ...) + text(r); }

int main()
{
	Random r;
	size_t sum = 0;
	while (clock() < 4 * CLOCKS_PER_SEC)
		sum += everything<int, long, float, double, std::string, std::pair<int, std::string>, std::tuple<short, double>>(r);
	printf("%zu\n", sum);
}
