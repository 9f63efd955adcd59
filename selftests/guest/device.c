// SPDX-License-Identifier: GPL-2.0
/* The ABI of /dev/nmiwatch. This process keeps CPU 0 busy, and samples it. */
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "session.h"

static void samples_have_a_task_and_jittered_weights(void)
{
	struct session s = begin(200);

	spin_until(&s.ring->taken, 200, &s, 1);
	expect(s.own > s.samples / 4);
	expect(s.light > s.samples / 10 && s.heavy > s.samples / 10);
	expect(s.weight_ns > (s.last_ns - s.first_ns) / 2);
	expect(s.weight_ns > s.samples * 4000000);
	end(&s);
}

static void a_full_ring_counts_what_it_loses_and_goes_on(void)
{
	struct session s = begin(2000);

	spin_until(&s.ring->lost, 100, NULL, 0);
	spin_until(&s.ring->head, 2 * RING_BYTES, &s, 1);
	expect(!error_of(s.fd, NMIWATCH_IOC_STOP, NULL));
	drain(&s);
	expect(s.ring->taken == s.samples + s.ring->lost);
	end(&s);
}

static unsigned int short_stacks, long_stacks;
static uintptr_t landmark;

static void check_stack(const struct nmiwatch_sample *sample)
{
	bool is_long = !strcmp(sample->comm, "long"), found = false;

	for (int i = 0; i < sample->nr_user; i++)
		found |= sample->frames[sample->nr_kernel + i] == landmark;
	if (sample->pid != (uint32_t)getpid())
		return;
	long_stacks += is_long && found;
	short_stacks += !is_long && !found;
}

/* Only in here does the stack have the landmark, and the task this name. */
static __attribute__((noinline, optimize("no-omit-frame-pointer")))
void descend(struct session *s, int levels)
{
	__u64 until = s->ring->taken + 20;

	if (levels) {
		descend(s, levels - 1);
		__asm__ __volatile__("");
		return;
	}
	landmark = (uintptr_t)__builtin_return_address(0);
	prctl(PR_SET_NAME, "long");
	for (uint64_t deadline = now_ns() + PATIENCE_NS; now_ns() < deadline;) {
		for (int i = 0; i < 1000000; i++) {
			if (__atomic_load_n(&s->ring->taken, __ATOMIC_RELAXED) >= until)
				goto out;
		}
	}
out:
	prctl(PR_SET_NAME, "device");
}

static void frames_and_tasks_that_a_ring_leaves_out_are_restored(void)
{
	struct session s = begin(500);

	s.visit = check_stack;
	for (int i = 0; i < 5; i++) {
		descend(&s, 40);
		spin_until(&s.ring->taken, s.ring->taken + 20, &s, 1);
	}
	expect(long_stacks > s.samples / 8 && short_stacks > s.samples / 8);
	expect(s.ring->head < long_stacks * 40 * sizeof(__u64));
	end(&s);
}

static void four_sessions_have_their_own_rates_and_a_fifth_is_refused(void)
{
	struct session s[] = { begin(10), begin(30), begin(90), begin(270) };
	struct nmiwatch_setup setup = good_setup(100);
	int fifth = open("/dev/nmiwatch", O_RDWR);

	expect(error_of(fifth, NMIWATCH_IOC_SETUP, &setup) == EBUSY);
	spin_until(&s[0].ring->taken, 15, s, 4);
	for (int i = 1; i < 4; i++)
		expect(s[i].samples > s[i - 1].samples * 5 / 4);
	for (int i = 0; i < 4; i++)
		end(&s[i]);
	expect(!error_of(fifth, NMIWATCH_IOC_SETUP, &setup));
	close(fifth);
}

static void a_stopped_session_stands_still_and_can_start_again(void)
{
	struct session s = begin(500), other = begin(500);
	uint64_t taken;

	spin_until(&s.ring->taken, 10, NULL, 0);
	expect(!error_of(s.fd, NMIWATCH_IOC_STOP, NULL));
	taken = s.ring->taken;
	spin_until(&other.ring->taken, other.ring->taken + 50, NULL, 0);
	expect(s.ring->taken == taken);
	end(&other);
	expect(!error_of(s.fd, NMIWATCH_IOC_START, NULL));
	spin_until(&s.ring->taken, taken + 10, NULL, 0);
	end(&s);
}

static void a_scribbled_tail_only_loses_samples(void)
{
	struct session s = begin(1000);

	s.ring->tail = 1ULL << 40;
	spin_until(&s.ring->lost, 10, NULL, 0);
	s.ring->tail = s.ring->head;
	spin_until(&s.ring->head, s.ring->head + 1000, &s, 1);
	end(&s);
}

#define SECRET_NUMBER	0x5ec2e712345678ULL
#define SECRET_TEXT	0x2121746572636573ULL

/* What the machine lacks for the test that is running. */
static const char *lacking;

/* As it is, or as the codes of a copy. */
static bool ring_has(const struct session *s, uint64_t word)
{
	const __u16 codes[] = { word >> 48, word >> 32, word >> 16, word };

	return memmem((char *)s->ring + page_bytes, RING_BYTES, &word, sizeof(word)) ||
	       memmem((char *)s->ring + page_bytes, RING_BYTES, codes, sizeof(codes));
}

static void keep(const void *object)
{
	__asm__ __volatile__("" : : "r"(object) : "memory");
}

/* Spins, with the secrets on the stack, until @counter reaches @value. */
static __attribute__((noinline)) void keep_secrets(const __u64 *counter, uint64_t value)
{
	uint64_t secrets[] = { 0, 0, SECRET_NUMBER, SECRET_TEXT, 0 };

	keep(secrets);
	spin_until(counter, value, NULL, 0);
	keep(secrets);
}

static void only_what_has_changed_and_may_be_an_address_is_copied(void)
{
	struct session plain = begin(500), s = begin_with(500, NMIWATCH_SETUP_STACKS);
	/* The ring has no room for four of these. */
	uint64_t ballast[RING_BYTES / 4 / sizeof(uint64_t)];

	for (size_t i = 0; i < ARRAY_SIZE(ballast); i++)
		ballast[i] = i + 1;
	keep(ballast);
	keep_secrets(&s.ring->taken, s.ring->taken + 40);
	keep(ballast);
	expect(!error_of(s.fd, NMIWATCH_IOC_STOP, NULL));
	drain(&s);
	expect(s.copies >= 10 && !s.ring->lost && ring_has(&s, ballast[1000]));
	expect(ring_has(&s, SECRET_NUMBER) && !ring_has(&s, SECRET_TEXT));
	expect(plain.ring->taken && !ring_has(&plain, SECRET_NUMBER));
	end(&s);
	end(&plain);
}

static struct session *copying;
static struct nmiwatch_stack own_copy;
static __u64 own_copies, own_samples;

static void note_own_copy(const struct nmiwatch_sample *sample)
{
	if (sample->pid == (uint32_t)getpid()) {
		own_copy = copying->copies ? copying->copy : own_copy;
		own_copies += !!copying->copies;
		own_samples++;
	}
	copying->copies = 0;
}

static uint64_t copies_under(struct nmiwatch_copy_limit limit)
{
	expect(!error_of(copying->fd, NMIWATCH_IOC_LIMIT_COPY, &limit));
	drain(copying);
	own_copies = 0;
	spin_until(&own_samples, own_samples + 20, copying, 1);
	return own_copies;
}

static void a_limit_stops_the_copies_of_one_program(void)
{
	struct session s = begin_with(500, NMIWATCH_SETUP_STACKS);
	struct nmiwatch_copy_limit bad = { getpid(), 0, NMIWATCH_STACK_WORDS + 1 };
	__u32 pid = getpid();

	copying = &s;
	s.visit = note_own_copy;
	spin_until(&own_copies, 1, &s, 1);
	expect(!copies_under((struct nmiwatch_copy_limit) { pid, own_copy.program, 0 }));
	expect(copies_under((struct nmiwatch_copy_limit) { pid, own_copy.program + 1, 0 }));
	expect(copies_under((struct nmiwatch_copy_limit) { pid + 1024, own_copy.program, 0 }));
	expect(error_of(s.fd, NMIWATCH_IOC_LIMIT_COPY, &bad) == EINVAL);
	end(&s);
}

static void set_ptrace_capability(bool effective)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	expect(!syscall(SYS_capget, &header, sets));
	sets->effective = sets->permitted & ~(effective ? 0 : CAP_TO_MASK(CAP_SYS_PTRACE));
	expect(!syscall(SYS_capset, &header, sets));
}

static void copies_take_cap_sys_ptrace_both_to_open_and_to_set_up(void)
{
	struct nmiwatch_setup setup = good_setup(100);
	int with = open("/dev/nmiwatch", O_RDWR), without;

	setup.flags = NMIWATCH_SETUP_STACKS;
	set_ptrace_capability(false);
	without = open("/dev/nmiwatch", O_RDWR);
	expect(error_of(with, NMIWATCH_IOC_SETUP, &setup) == EPERM);
	set_ptrace_capability(true);
	expect(error_of(without, NMIWATCH_IOC_SETUP, &setup) == EPERM);
	expect(!error_of(with, NMIWATCH_IOC_SETUP, &setup));
	close(with);
	close(without);
}

static void a_stack_outside_the_readers_pid_namespace_is_not_copied(void)
{
	struct session s = { .fd = open("/dev/nmiwatch", O_RDWR) };
	struct nmiwatch_setup setup = good_setup(500);
	pid_t child = syscall(SYS_clone, CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0);
	int status;

	setup.flags = NMIWATCH_SETUP_STACKS;
	if (!child)
		_exit(error_of(s.fd, NMIWATCH_IOC_SETUP, &setup));
	if (child < 0 && errno == EINVAL) {
		lacking = "pid namespaces";
		close(s.fd);
		return;
	}
	expect(waitpid(child, &status, 0) == child && !status);
	s.ring = map(s.fd, page_bytes + RING_BYTES, 0);
	expect(!error_of(s.fd, NMIWATCH_IOC_START, NULL));
	keep_secrets(&s.ring->taken, 40);
	expect(!ring_has(&s, SECRET_NUMBER));
	end(&s);
}

#define refused(field, value, error) ({						\
	struct nmiwatch_setup bad = good_setup(100);				\
										\
	bad.field = (value);							\
	expect(error_of(fd, NMIWATCH_IOC_SETUP, &bad) == (error));		\
})

static void each_mistake_has_its_error(void)
{
	static const uint64_t no_cpu;
	struct nmiwatch_setup setup = good_setup(100);
	int fd = open("/dev/nmiwatch", O_RDWR);

	expect(error_of(fd, NMIWATCH_IOC_START, NULL) == ENXIO);
	expect(map(fd, page_bytes + RING_BYTES, 0) == MAP_FAILED && errno == ENXIO);
	expect(read(fd, &setup, sizeof(setup)) < 0 && errno == ENXIO);
	expect(error_of(fd, _IO('N', 0xff), NULL) == ENOTTY);
	expect(error_of(fd, NMIWATCH_IOC_SETUP, NULL) == EFAULT);
	refused(version, NMIWATCH_ABI_VERSION + 1, EPROTO);
	refused(flags, 1U << 31, EINVAL);
	refused(flags, NMIWATCH_SETUP_SERIES | NMIWATCH_SETUP_STACKS, EINVAL);
	refused(reserved[5], 1, EINVAL);
	refused(nr_counters, NMIWATCH_MAX_COUNTERS + 1, ENOSPC);
	refused(nr_counters, 1, EFAULT);
	refused(hz, 0, ERANGE);
	refused(hz, NMIWATCH_MAX_HZ + 1, ERANGE);
	refused(ring_bytes, RING_BYTES + 8, EINVAL);
	refused(ring_bytes, RING_BYTES / 2, EINVAL);
	refused(ring_bytes, NMIWATCH_MAX_RING_BYTES * 2, EINVAL);
	refused(cpus, 8, EFAULT);
	refused(cpus, (uintptr_t)&no_cpu, ENODEV);
	refused(cpus_bytes, ~0U, EINVAL);

	expect(!error_of(fd, NMIWATCH_IOC_SETUP, &setup));
	expect(error_of(fd, NMIWATCH_IOC_SETUP, &setup) == EALREADY);
	expect(error_of(fd, NMIWATCH_IOC_LIMIT_COPY, &setup) == ENXIO);
	expect(read(fd, &setup, sizeof(setup)) < 0 && errno == EINVAL);
	expect(map(fd, page_bytes, 0) == MAP_FAILED && errno == EINVAL);
	expect(map(fd, page_bytes + RING_BYTES, 1) == MAP_FAILED && errno == ENODEV);
	close(fd);
}

static void an_ordinary_user_cannot_open_it(void)
{
	int status;

	if (!fork())
		_exit(setuid(65534) || open("/dev/nmiwatch", O_RDWR) >= 0);
	expect(wait(&status) > 0 && !status);
}

#define TEST(function) { function, #function }

static const struct {
	void (*run)(void);
	const char *name;
} tests[] = {
	TEST(samples_have_a_task_and_jittered_weights),
	TEST(a_full_ring_counts_what_it_loses_and_goes_on),
	TEST(frames_and_tasks_that_a_ring_leaves_out_are_restored),
	TEST(four_sessions_have_their_own_rates_and_a_fifth_is_refused),
	TEST(a_stopped_session_stands_still_and_can_start_again),
	TEST(a_scribbled_tail_only_loses_samples),
	TEST(only_what_has_changed_and_may_be_an_address_is_copied),
	TEST(a_limit_stops_the_copies_of_one_program),
	TEST(copies_take_cap_sys_ptrace_both_to_open_and_to_set_up),
	TEST(a_stack_outside_the_readers_pid_namespace_is_not_copied),
	TEST(each_mistake_has_its_error),
	TEST(an_ordinary_user_cannot_open_it),
};

/* Zero in a kernel that does not count them. */
static unsigned int kernel_warnings(void)
{
	FILE *file = fopen("/sys/kernel/warn_count", "r");
	unsigned int count = 0;

	if (file) {
		expect(fscanf(file, "%u", &count) == 1);
		fclose(file);
	}
	return count;
}

int main(void)
{
	unsigned int warnings = kernel_warnings();
	cpu_set_t cpus = {};

	ksft_print_header();
	if (geteuid())
		ksft_exit_skip("needs root\n");
	if (!access("/sys/module/nmiwatch", F_OK))
		ksft_exit_skip("nmiwatch is in use: unload it first\n");
	if (system("modprobe nmiwatch nmi_watchdog=0"))
		ksft_exit_fail_msg("cannot load nmiwatch\n");
	page_bytes = sysconf(_SC_PAGESIZE);
	CPU_SET(0, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);

	ksft_set_plan(ARRAY_SIZE(tests));
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		uint64_t start_ns = now_ns();

		failed = false;
		lacking = NULL;
		tests[i].run();
		if (i == ARRAY_SIZE(tests) - 1)
			expect(!system("rmmod nmiwatch"));
		expect(kernel_warnings() == warnings);
		warnings = kernel_warnings();
		if (lacking && !failed)
			ksft_test_result_code(KSFT_SKIP, tests[i].name, "needs %s", lacking);
		else
			ksft_test_result(!failed, "%s # %.1f s\n", tests[i].name,
					 (double)(now_ns() - start_ns) / 1e9);
	}
	ksft_finished();
}
