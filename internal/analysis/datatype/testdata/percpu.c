// The ways in which an x86-64 kernel reaches this CPU's copy of a variable.
struct queue { long length, drops; };
struct device { long id; struct queue *per_cpu; };

unsigned long this_cpu_off, __per_cpu_offset[64];
struct queue backlog;

#define SHIFT(p, by) ({ unsigned long raw; __asm__("" : "=r"(raw) : "0"(p)); (typeof(p))(raw + (by)); })
#define THIS_CPU(p) ({ unsigned long raw; __asm__("add %%gs:%1, %0" : "=r"(raw) : "m"(this_cpu_off), "0"(p)); (typeof(p))raw; })

// want: backlog=struct queue.drops
void in_segment(void) { __asm__ volatile("incq %%gs:%0" : "+m"(backlog.drops)); }

// want: this_cpu_off=long unsigned int; backlog=struct queue.drops
long this_cpu(void) { return THIS_CPU(&backlog)->drops; }

// want: __per_cpu_offset=long unsigned int; struct device.per_cpu; struct queue.drops
long other_cpu(struct device *d, long cpu) { return SHIFT(d->per_cpu, __per_cpu_offset[cpu])->drops; }
