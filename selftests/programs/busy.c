// SPDX-License-Identifier: GPL-2.0
/*
 * busy WORK MS: spends that much CPU time in a way that the tests know.
 * With a recorder's pid in BUSY_READER, it then stays until that has caught up.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "busy.h"

#define MS 1000000ULL

typedef void work_fn(void);

static uint64_t budget_ns;

static uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

int is_over(void)
{
	static __thread uint64_t start_ns;

	start_ns = start_ns ?: clock_ns(CLOCK_THREAD_CPUTIME_ID);
	return clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns >= budget_ns;
}

static apart void leaf(void)
{
	burn(100000);
}

static apart void middle(void)
{
	leaf();
}

static apart void outer(void)
{
	while (!is_over())
		middle();
}

static apart void descend(int levels)
{
	if (levels)
		descend(levels - 1);
	else
		middle();
}

static apart void sink(int levels)
{
	if (levels)
		sink(levels - 1);
	else
		middle();
}

/* A ring leaves out the frames that stay the same, so only two stacks by turns soon fill it. */
static void run_deep(void)
{
	while (!is_over()) {
		descend(200);
		sink(200);
	}
}

#ifdef FRAMELESS
/* Uses the frame pointer's register for data that looks like a frame record. */
static apart void decoy(uintptr_t *record)
{
	register uintptr_t *data __asm__(FRAME_POINTER) = record;

	for (long i = 100000; i > 0; i--)
		__asm__ __volatile__("" : "+r"(data) : : "memory");
}

static void run_decoy(void)
{
	uintptr_t record[] = { 0, (uintptr_t)outer + 8 };

	while (!is_over())
		decoy(record);
}
#endif

static apart void reader(void)
{
	static char buffer[1 << 16];
	int fd = open("/dev/urandom", O_RDONLY);

	while (!is_over() && read(fd, buffer, sizeof(buffer)) > 0)
		;
}

#define symbol(name) __asm__(name)

static work_fn cxx_method symbol("_ZN4acme5QueueIiE4pushEOi");
static work_fn rust_legacy symbol("_ZN4acme5parse4line17h0123456789abcdefE");
static work_fn rust_v0 symbol("_RNvNtCs1234_4acme4scan4word");

static apart void cxx_method(void)
{
	burn(100000);
}

static apart void rust_legacy(void)
{
	burn(100000);
}

static apart void rust_v0(void)
{
	burn(100000);
}

static apart void mixed(void)
{
	void *library = dlopen("$ORIGIN/libbusy.so", RTLD_NOW);
	work_fn *in_library = dlsym(library, "in_library");

	if (!in_library)
		errx(1, "%s", dlerror());
	while (!is_over()) {
		cxx_method();
		rust_legacy();
		rust_v0();
		in_library();
		for (int i = 0; i < 5000; i++)
			clock_ns(CLOCK_MONOTONIC_COARSE);
	}
}

#define inlined __attribute__((always_inline))

static inline inlined void inlined_leaf(void)
{
	burn(100000);
}

static inline inlined void inlined_caller(void)
{
	inlined_leaf();
	middle();
}

static apart void run_inlined(void)
{
	while (!is_over())
		inlined_caller();
}

static apart void first(long rounds)
{
	burn(rounds);
}

static apart void second(long rounds)
{
	burn(rounds);
}

/* Prints the first one's share as the clock saw it, in tenths of a percent. */
static void run_after_sleep(void)
{
	uint64_t first_ns = 0, all_ns = 0, start_ns;

	do {
		usleep(10000);
		start_ns = clock_ns(CLOCK_MONOTONIC);
		first(10000000);
		first_ns += clock_ns(CLOCK_MONOTONIC) - start_ns;
		second(10000000);
		all_ns += clock_ns(CLOCK_MONOTONIC) - start_ns;
	} while (!is_over());
	printf("first %lu\n", first_ns * 1000 / all_ns);
}

/* A third and two thirds of every period of 409 Hz, which no host's tick is in step with. */
static void run_in_step(void)
{
	const unsigned int period_ns = 1000 * MS / 409;

	while (!is_over()) {
		for (int i = 0; i < 100; i++) {
			bool early = clock_ns(CLOCK_MONOTONIC) % period_ns < period_ns / 3;

			(early ? first : second)(10000);
		}
	}
}

static apart uint64_t spin_for(uint64_t ns)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC), took_ns;

	do {
		burn(2000);
		took_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
	} while (took_ns < ns);
	return took_ns;
}

/* Here and in the next, MS is by the clock. */
static void run_steady(void)
{
	spin_for(budget_ns);
}

/* Each is shorter than the time between two samples, and is followed by a sleep. */
static void run_bursts(void)
{
	for (uint64_t spent_ns = 0; spent_ns < budget_ns; usleep(300 + random() % 600))
		spent_ns += spin_for(400000);
}

static apart void *in_thread(void *unused)
{
	outer();
	return unused;
}

static apart void in_child(void)
{
	outer();
}

/* Waits for its input to end, and then starts a thread and a child. */
static void run_family(void)
{
	pthread_t thread;

	getchar();
	if (!fork()) {
		in_child();
		exit(0);
	}
	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
	wait(NULL);
}

static apart void *outlive(void *unused)
{
	outer();
	exit(!!unused);
}

/* Its first thread exits, and another does the work. */
static void run_headless(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, outlive, NULL);
	syscall(SYS_exit, 0);
}

/* Takes each line of its input for a name, with ~ for a newline. */
static void run_named(void)
{
	uint64_t each_ns = budget_ns;
	char name[64];

	for (; fgets(name, sizeof(name), stdin); budget_ns += each_ns) {
		name[strcspn(name, "\n")] = '\0';
		if (strchr(name, '~'))
			*strchr(name, '~') = '\n';
		prctl(PR_SET_NAME, name);
		outer();
	}
}

static apart void share_user(int fd)
{
	uint64_t end_ns = clock_ns(CLOCK_MONOTONIC) + 50 * MS;

	(void)fd;
	while (clock_ns(CLOCK_MONOTONIC) < end_ns)
		burn(100000);
}

static apart void share_kernel(int fd)
{
	if (write(fd, "toil 30", 7) < 0)
		err(1, "the injector");
}

static apart void share_masked(int fd)
{
	if (write(fd, "spin 20", 7) < 0)
		err(1, "the injector");
}

/* Prints the shares as the clock saw them, in tenths of a percent. */
static void run_shares(void)
{
	void (*const parts[])(int fd) = { share_user, share_kernel, share_masked };
	int fd = open("/sys/kernel/debug/nmiwatch_inject", O_WRONLY);
	uint64_t spent_ns[3] = {}, all_ns = 0;

	for (int i = 0; i || all_ns < budget_ns; i = (i + 1) % 3) {
		uint64_t start_ns = clock_ns(CLOCK_MONOTONIC), took_ns;

		parts[i](fd);
		took_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
		spent_ns[i] += took_ns;
		all_ns += took_ns;
	}
	printf("shares %lu %lu %lu\n", spent_ns[0] * 1000 / all_ns, spent_ns[1] * 1000 / all_ns,
	       spent_ns[2] * 1000 / all_ns);
}

static const struct {
	const char *name;
	work_fn *run;
} works[] = {
	{ "calls", outer },
	{ "deep", run_deep },
#ifdef FRAMELESS
	{ "decoy", run_decoy },
#endif
	{ "reads", reader },
	{ "mixed", mixed },
	{ "after-sleep", run_after_sleep },
	{ "in-step", run_in_step },
	{ "steady", run_steady },
	{ "bursts", run_bursts },
	{ "family", run_family },
	{ "headless", run_headless },
	{ "inlined", run_inlined },
	{ "named", run_named },
	{ "shares", run_shares },
	{ "jit", run_jit },
	{ "late-jit", run_late_jit },
	{ "bpf", run_bpf },
	{ "guest", run_guest },
};

static unsigned long sleeps_of(const char *pid)
{
	static const char key[] = "voluntary_ctxt_switches:";
	unsigned long sleeps = 0;
	char line[256];
	FILE *status;

	snprintf(line, sizeof(line), "/proc/%s/status", pid);
	status = fopen(line, "r");
	if (!status)
		err(1, "%s", line);
	while (fgets(line, sizeof(line), status)) {
		if (!strncmp(line, key, strlen(key)))
			sleeps = strtoul(line + strlen(key), NULL, 10);
	}
	fclose(status);
	return sleeps;
}

/* A recorder sleeps between two rounds of reading, and one round may be under way. */
static void await_reader(const char *pid)
{
	unsigned long before = sleeps_of(pid);

	while (sleeps_of(pid) < before + 3)
		usleep(20000);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < sizeof(works) / sizeof(*works); i++) {
		if (!strcmp(argv[1], works[i].name)) {
			budget_ns = strtoull(argv[2], NULL, 10) * MS;
			works[i].run();
			if (getenv("BUSY_READER"))
				await_reader(getenv("BUSY_READER"));
			return 0;
		}
	}
	errx(2, "usage: busy WORK MS");
}
