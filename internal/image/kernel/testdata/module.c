/* A module with code in three sections, which calls the kernel and another module. */
#define in(name) __attribute__((used, noinline, section(name)))

static const char vermagic[] __attribute__((used, section(".modinfo"))) = "vermagic=" RELEASE " SMP";

long schedule(long), other_export(long), disk_fail(long);

in(".text") long disk_read(long x)
{
#ifdef VARIANT
	for (int i = 0; i < x; i++)
		x = x * 31 + (x >> 7) / (i + 3);
#endif
	return other_export(x) + 7; /* in disk_read */
}

in(".text") long disk_write(long x)
{
	return disk_fail(x) * 5; /* in disk_write */
}

in(".init.text") long init_module(long x)
{
	return schedule(x) + 1;
}

in(".text.unlikely") long disk_fail(long x)
{
	return schedule(x) - 1; /* in disk_fail */
}
