// Spends the same CPU time in the first thread, a second thread and a child, then exits with status 7.
// It writes a line once the second thread exists, and starts work when its input has a byte or ends.
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long millis;
static pthread_barrier_t start;

static long used(void)
{
	struct timespec t;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
	return t.tv_sec * 1000 + t.tv_nsec / 1000000;
}

#define SPINNER(name)                                              \
	static void name(void)                                     \
	{                                                          \
		for (long end = used() + millis; used() < end;)    \
			for (volatile int i = 0; i < 200000; i++) { \
			}                                          \
	}

SPINNER(in_main)
SPINNER(in_thread)
SPINNER(in_child)

static void *thread(void *arg)
{
	pthread_barrier_wait(&start);
	in_thread();
	return arg;
}

int main(int argc, char **argv)
{
	pthread_t second;
	char byte;
	millis = atol(argv[1]);
	pthread_barrier_init(&start, NULL, 2);
	pthread_create(&second, NULL, thread, NULL);
	if (write(1, "\n", 1) < 0 || read(0, &byte, 1) < 0)
		return 1;
	if (fork() == 0) {
		in_child();
		_exit(0);
	}
	pthread_barrier_wait(&start);
	in_main();
	pthread_join(second, NULL);
	wait(NULL);
	return 7;
}
