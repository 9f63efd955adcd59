// SPDX-License-Identifier: GPL-2.0
/*
 * frames MS WORK...: spends that much CPU time under each kind of frame that an unwinder meets.
 * Each kind has functions of its own, so a test knows the one stack that each can have.
 */
#include <alloca.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "busy.h"

/* Small enough to pass for an address. */
#define SECRET "s3cr3t!"

static uint64_t end_ns;
static _Atomic int handled;
static char other_stack[64 << 10];

static inline void keep(const void *object)
{
	__asm__ __volatile__("" : : "r"(object) : "memory");
}

static uint64_t cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

int is_over(void)
{
	return cpu_ns() >= end_ns;
}

static apart void spin(void)
{
	while (!is_over())
		burn(300000);
}

static apart void plain(void)
{
	spin();
}

static apart int compare(const void *left, const void *right)
{
	burn(3000);
	return *(const int *)left - *(const int *)right;
}

static apart void callback(void)
{
	int numbers[32] = {};

	while (!is_over())
		qsort(numbers, 32, sizeof(*numbers), compare);
}

static apart void vdso(void)
{
	for (int i = 0; i % 1000 || !is_over(); i++)
		clock_gettime(CLOCK_MONOTONIC, &(struct timespec) {});
}

static apart void *in_thread(void *unused)
{
	spin();
	return unused;
}

static apart void thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
}

static apart void handler(int number)
{
	spin();
	handled = number;
}

/* The timer counts only time in user space, which is all spent here. */
static apart void interrupted(void)
{
	while (!handled)
		;
}

static inline __attribute__((always_inline)) void take_signal(int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	handled = 0;
	sigaltstack(&(stack_t) { .ss_sp = other_stack, .ss_size = sizeof(other_stack) }, NULL);
	sigaction(SIGVTALRM, &action, NULL);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval) { .it_value.tv_usec = 20000 }, NULL);
	interrupted();
}

static void note_signal(int number)
{
	handled = number;
}

/* It calls nothing, so no frame of the C library's comes between. */
static apart void until_told(void)
{
	signal(SIGUSR1, note_signal);
	interrupted();
}

static apart void signalled(void)
{
	take_signal(0);
}

static apart void signalled_aside(void)
{
	take_signal(SA_ONSTACK);
}

static apart void in_coroutine(void)
{
	spin();
}

static apart void coroutine(void)
{
	ucontext_t ours, its;

	getcontext(&its);
	its.uc_stack = (stack_t) { .ss_sp = other_stack, .ss_size = sizeof(other_stack) };
	its.uc_link = &ours;
	makecontext(&its, in_coroutine, 0);
	swapcontext(&ours, &its);
}

/* On x86 its rule is an expression. */
static apart void realigned(void)
{
	char aligned[64] __attribute__((__aligned__(256)));

	keep(alloca(end_ns % 64 + 1));
	keep(aligned);
	spin();
}

static apart void hole(void)
{
	char buffer[48 << 10];

	madvise((void *)(((uintptr_t)buffer + 4096) & -4096), 40 << 10, MADV_DONTNEED);
	spin();
}

static apart void level(int left, size_t bytes)
{
	keep(alloca(bytes));
	if (left)
		level(left - 1, bytes);
	else
		spin();
}

static apart void tall(void)
{
	level(150, 16);
}

static apart void too_tall(void)
{
	level(1500, 16);
}

static apart void too_wide(void)
{
	level(100, 2048);
}

static apart void secret(void)
{
	char words[64][8];

	for (int i = 0; i < 64; i++)
		memcpy(words[i], SECRET, sizeof(SECRET));
	keep(words);
	spin();
}

static apart void toucher(char *page)
{
	*page = 1;
}

/* A fault and a system call by turns, so that the last one's registers are never this one's. */
static apart void faults(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (int i = 0; i % 100 || !is_over(); i++) {
		toucher(page);
		madvise(page, 1, MADV_DONTNEED);
	}
}

#define WORK(function) { #function, function }

static const struct {
	const char *name;
	void (*run)(void);
} works[] = {
	WORK(plain), WORK(callback), WORK(vdso), WORK(thread), WORK(signalled),
	WORK(signalled_aside), WORK(coroutine), WORK(realigned), WORK(hole), WORK(tall),
	WORK(too_tall), WORK(too_wide), WORK(secret), WORK(faults), WORK(until_told), {}
};

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++) {
		size_t work = 0;

		while (works[work].name && strcmp(argv[i], works[work].name))
			work++;
		if (!works[work].name)
			errx(2, "usage: frames MS WORK...");
		end_ns = cpu_ns() + strtoull(argv[1], NULL, 10) * 1000000;
		works[work].run();
	}
	return 0;
}
