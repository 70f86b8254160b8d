#define CASE extern "C" __attribute__((noinline))

namespace shop {
struct Item { long price; };
struct Empty {};
struct Counted { long refs; static int live; };
struct Named { const char *name; Item *item; };
class Order : public Empty, public Counted, public Named {
public:
	long total;
	__attribute__((always_inline)) long due() const { return total; }
};
template <typename T> struct Handle {
	T *raw;
	__attribute__((always_inline)) T *operator->() const { return raw; }
};
} // namespace shop

// want: class Order.item; struct Item.price
CASE long second_base(shop::Order *o) { return o->item->price; }

// want: class Order.refs; class Order.total
CASE long by_reference(const shop::Order &o) { return o.refs + o.due(); }

// want: struct Item.price; ?struct Handle<shop::Item>.raw
CASE long in_handle(shop::Handle<shop::Item> h) { return h->price; }

// Only the unit that defines its destructor describes this class.
struct Remote { virtual ~Remote(); long count; };
struct Holder { long before; Remote remote; long after; };

// want: struct Holder.remote
CASE long undescribed_member(Holder *h) { return h->remote.count; }
