// SPDX-License-Identifier: GPL-2.0
/*
 * Demangling, in a child process.
 *
 * Any user chooses the symbols. A short one can stand for gigabytes, or keep libiberty busy for
 * years, and libiberty cannot be told to stop. So the first mangled symbol starts a child, which
 * answers one symbol at a time over a pair of pipes. A timer kills the child if it uses too much
 * CPU time, and the symbols stay as they are from then on. Otherwise it ends when we do.
 */
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/message.h"

/* Or libiberty declares it in its own way. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "demangle.h"

/* Each symbol brings this much CPU time, of which so much can be saved up. */
#define ALLOWANCE_NS	(2 * NSEC_PER_MSEC)
#define MAX_CREDIT_NS	(NSEC_PER_SEC - 1)

/* What libiberty has given so far. @full is the way out of it once there is no more room. */
struct name {
	char text[MAX_NAME_BYTES];
	size_t len;
	jmp_buf full;
};

/* One that the child has given. A question costs two context switches, and most come again. */
struct answer {
	char *symbol, *name;
};

static struct answer answers[4096];
static pid_t child;
static int to_child[2], from_child[2];
static bool given_up;

static void append(const char *piece, size_t len, void *arg)
{
	struct name *name = arg;
	size_t room = MAX_NAME_BYTES - 1 - name->len;

	/* An empty piece can be NULL. */
	if (len)
		memcpy(name->text + name->len, piece, MIN(len, room));
	name->len += MIN(len, room);
	name->text[name->len] = '\0';
	if (len > room)
		longjmp(name->full, 1);
}

static bool expand(const char *symbol, struct name *name)
{
	if (setjmp(name->full))
		return true;
	/* Rust's older names are valid C++ too, so it goes first. */
	name->len = 0;
	if (rust_demangle_callback(symbol, DMGL_NO_OPTS, append, name) && name->len)
		return true;
	name->len = 0;
	return cplus_demangle_v3_callback(symbol, DMGL_NO_OPTS, append, name) && name->len;
}

/* Zero stops it. Returns what was left. */
static uint64_t set_timer(timer_t timer, uint64_t ns)
{
	struct itimerspec value = { .it_value.tv_nsec = (long)ns }, old = {};

	timer_settime(timer, 0, &value, &old);
	return old.it_value.tv_nsec;
}

/* A message, either way, is one string with its terminator. It fits PIPE_BUF, so it comes whole. */
static bool send_text(int fd, const char *text)
{
	return TEMP_FAILURE_RETRY(write(fd, text, strlen(text) + 1)) > 0;
}

static bool receive_text(int fd, char text[MAX_NAME_BYTES])
{
	return TEMP_FAILURE_RETRY(read(fd, text, MAX_NAME_BYTES)) > 0;
}

static __noreturn void run_child(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL };
	uint64_t credit_ns = MAX_CREDIT_NS;
	char symbol[MAX_NAME_BYTES];
	struct name name;
	sigset_t signals;
	timer_t timer;

	/* Ctrl-C and the like are for the parent, which then has its last samples to name. */
	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	/* It must not keep the session, an event or our output open. */
	dup2(to_child[0], STDIN_FILENO);
	dup2(from_child[1], STDOUT_FILENO);
	closefrom(STDERR_FILENO);
	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer))
		_exit(EXIT_ERROR);
	while (receive_text(STDIN_FILENO, symbol)) {
		bool expanded;

		set_timer(timer, credit_ns);
		expanded = expand(symbol, &name);
		credit_ns = set_timer(timer, 0) + ALLOWANCE_NS;
		credit_ns = MIN(credit_ns, MAX_CREDIT_NS);
		send_text(STDOUT_FILENO, expanded ? name.text : symbol);
	}
	_exit(EXIT_FINE);
}

static bool start_child(void)
{
	if (pipe2(to_child, O_CLOEXEC) || pipe2(from_child, O_CLOEXEC))
		return false;
	child = fork();
	if (!child)
		run_child();
	/* to_child[0] stays open, so that a question to a dead child raises no SIGPIPE. */
	close(from_child[1]);
	return child > 0;
}

/* Replaces the symbol in @text by its name. */
static bool ask_child(char text[MAX_NAME_BYTES])
{
	if (!child && !start_child()) {
		note("cannot start a process to demangle symbols, so none is: %m");
		return false;
	}
	if (send_text(to_child[1], text) && receive_text(from_child[0], text))
		return true;
	note("a program's symbols take too long to demangle, so from here on none is");
	close(to_child[1]);
	waitpid(child, NULL, 0);
	return false;
}

static bool may_be_mangled(const char *symbol)
{
	return !strncmp(symbol, "_Z", 2) || !strncmp(symbol, "_R", 2) ||
	       !strncmp(symbol, "_GLOBAL_", 8);
}

static struct answer *slot_of(const char *symbol)
{
	size_t hash = 0;

	while (*symbol)
		hash = hash * 31 + (unsigned char)*symbol++;
	return &answers[hash % ARRAY_SIZE(answers)];
}

void demangle(const char *symbol, char to[MAX_NAME_BYTES])
{
	struct answer *answer;

	/* A symbol's version follows an @. */
	snprintf(to, MAX_NAME_BYTES, "%.*s", (int)strcspn(symbol + !!*symbol, "@") + 1, symbol);
	if (given_up || !may_be_mangled(to))
		return;
	answer = slot_of(to);
	if (answer->symbol && !strcmp(answer->symbol, to)) {
		memcpy(to, answer->name, strlen(answer->name) + 1);
		return;
	}
	free(answer->symbol);
	free(answer->name);
	answer->symbol = xstrdup(to);
	given_up = !ask_child(to);
	answer->name = xstrdup(to);
}

void demangle_unguarded(const char *symbol, char to[MAX_NAME_BYTES])
{
	struct name name;

	snprintf(to, MAX_NAME_BYTES, "%s", symbol);
	if (may_be_mangled(to) && expand(to, &name))
		memcpy(to, name.text, name.len + 1);
}
