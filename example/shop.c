// A day's accounts of a shop, which are slow in three everyday ways.
#include <sys/syscall.h>

enum { ORDERS = 1 << 19, CUSTOMERS = 1 << 18 };

struct order {
    long price;
    char note[240];
    int quantity;
    int customer;
};

struct customer {
    struct customer *next;
    long spent;
    int id;
    char name[108];
};

static struct order orders[ORDERS];
static struct customer customers[CUSTOMERS];
static struct customer *buckets[CUSTOMERS];
unsigned long bucket_count = 4093;

static unsigned long random_below(unsigned long limit)
{
    static unsigned long state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (state >> 33) % limit;
}

static struct customer **bucket_of(unsigned long id)
{
    return &buckets[(id * 0x9e3779b97f4a7c15 >> 20) % bucket_count];
}

__attribute__((noinline)) static struct customer *find_customer(int id)
{
    struct customer *c = *bucket_of(id);
    while (c->id != id)
        c = c->next;
    return c;
}

static long amount(const struct order *o)
{
    return o->price * o->quantity;
}

__attribute__((noinline)) static long revenue(const struct order *o, int n)
{
    long sum = 0;
    for (int i = 0; i < n; i++)
        sum += amount(&o[i]);
    return sum;
}

__attribute__((noinline)) static long interest(long balance, long rate, int days)
{
    for (int day = 0; day < days; day++)
        balance += balance / rate + 1;
    return balance;
}

__attribute__((noinline)) static void load(void)
{
    for (int id = 0; id < CUSTOMERS; id++) {
        customers[id].id = id;
        customers[id].next = *bucket_of(id);
        *bucket_of(id) = &customers[id];
    }
    for (int i = 0; i < ORDERS; i++) {
        orders[i].price = 1 + i % 100;
        orders[i].quantity = i % 7;
        orders[i].customer = random_below(CUSTOMERS);
    }
}

__attribute__((noinline)) static void bill(void)
{
    for (int i = 0; i < ORDERS; i++)
        find_customer(orders[i].customer)->spent += amount(&orders[i]);
}

__attribute__((noinline)) static long summarise(void)
{
    long total = 0;
    for (int hour = 0; hour < 240; hour++)
        total += revenue(orders, ORDERS - hour);
    for (int id = 0; id < CUSTOMERS; id += 4)
        total += interest(find_customer(id)->spent, 9000 + id, 1000);
    return total;
}

__attribute__((noinline)) int main(void)
{
    load();
    bill();
    return summarise() == 0;
}

// With no C library, the archive needs no file but this program. This is for x86-64.
__attribute__((force_align_arg_pointer)) void _start(void)
{
    __asm__ volatile("syscall" : : "a"(SYS_exit), "D"(main()));
}
