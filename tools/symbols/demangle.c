// SPDX-License-Identifier: GPL-2.0
/*
 * Any user chooses the symbols. A short one can stand for gigabytes, or keep libiberty busy
 * for years, and the only way to stop it is to jump out.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/util.h"

/* Or libiberty declares it in its own way. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "demangle.h"

/* Each symbol brings this much CPU time, of which so much can be saved up. */
#define ALLOWANCE_NS	(2 * NSEC_PER_MSEC)
#define MAX_CREDIT_NS	(NSEC_PER_SEC - 1)

enum { RUNNING, FULL, TOO_SLOW };

struct text {
	char *start;
	size_t len;
};

static jmp_buf way_out;
static timer_t timer;
static uint64_t credit_ns = MAX_CREDIT_NS;

static void append(const char *piece, size_t len, void *arg)
{
	struct text *text = arg;
	size_t room = MAX_NAME_BYTES - 1 - text->len;

	/* An empty piece can be NULL. */
	if (len)
		memcpy(text->start + text->len, piece, MIN(len, room));
	text->len += MIN(len, room);
	text->start[text->len] = '\0';
	if (len > room)
		longjmp(way_out, FULL);
}

static void on_timer(int number, siginfo_t *info, void *context)
{
	if (info->si_code == SI_TIMER)
		longjmp(way_out, TOO_SLOW);
}

static bool have_timer(void)
{
	struct sigaction action = {
		.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_NODEFER
	};
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM };
	static bool made;
	sigset_t signals;

	if (made)
		return true;
	event._sigev_un._tid = gettid();
	sigemptyset(&signals);
	sigaddset(&signals, SIGVTALRM);
	made = !sigaction(SIGVTALRM, &action, NULL) && !sigprocmask(SIG_UNBLOCK, &signals, NULL) &&
	       !timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
	return made;
}

/* Zero stops it. Returns what was left. */
static uint64_t set_timer(uint64_t ns)
{
	struct itimerspec value = { .it_value.tv_nsec = (long)ns }, old = {};

	timer_settime(timer, 0, &value, &old);
	return old.it_value.tv_nsec;
}

static bool expand(const char *symbol, char *to)
{
	struct text text = { .start = to };

	/* Rust's older names are valid C++ too, so it goes first. */
	if (rust_demangle_callback(symbol, DMGL_NO_OPTS, append, &text) && text.len)
		return true;
	text.len = 0;
	return cplus_demangle_v3_callback(symbol, DMGL_NO_OPTS, append, &text) && text.len;
}

static bool expand_in_time(const char *symbol, char *to)
{
	bool done;

	switch (setjmp(way_out)) {
	case RUNNING:
		set_timer(credit_ns);
		done = expand(symbol, to);
		break;
	case FULL:
		done = true;
		break;
	default:
		credit_ns = 0;
		note("a program's symbols take too long to demangle, so from here on none is");
		return false;
	}
	credit_ns = set_timer(0) + ALLOWANCE_NS;
	credit_ns = MIN(credit_ns, MAX_CREDIT_NS);
	return done;
}

void demangle(const char *symbol, char to[MAX_NAME_BYTES])
{
	char plain[MAX_NAME_BYTES];

	/* A symbol's version follows an @. */
	snprintf(plain, sizeof(plain), "%.*s", (int)strcspn(symbol + !!*symbol, "@") + 1, symbol);
	if (*plain != '_' || !credit_ns || !have_timer() || !expand_in_time(plain, to))
		memcpy(to, plain, strlen(plain) + 1);
}
