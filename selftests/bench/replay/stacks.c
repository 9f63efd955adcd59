// SPDX-License-Identifier: GPL-2.0
/* Does work of several kinds, under a timer whose handler copies the stack. */
#include <err.h>
#include <json-c/json.h>
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <ucontext.h>
#include <zlib.h>

#include "lib/hash_table.h"
#include "nmiwatch_stack.h"
#include "stacks.h"
#include "symbols/demangle.h"

#define RED_ZONE_BYTES 128

static struct snapshot snapshots[NR_SNAPSHOTS];
static uint64_t *room;
static size_t taken;

static void add_frame(struct snapshot *snapshot, uint64_t kind, uint64_t address)
{
	snapshot->frames[snapshot->nr_frames++] = kind << 56 | address << 8 >> 8;
}

static void follow_frame_pointers(struct snapshot *snapshot, uint64_t pc, uint64_t sp, uint64_t fp)
{
	add_frame(snapshot, NMIWATCH_FRAME_PC, pc);
	add_frame(snapshot, NMIWATCH_FRAME_LINK, *(uint64_t *)sp);
	while (fp >= sp && !(fp % 8) && fp < (uint64_t)__libc_stack_end &&
	       snapshot->nr_frames < ARRAY_SIZE(snapshot->frames)) {
		add_frame(snapshot, NMIWATCH_FRAME_RETURN, ((uint64_t *)fp)[1]);
		sp = fp + 16;
		fp = *(uint64_t *)fp;
	}
}

static void take_one(int signal, siginfo_t *info, void *context)
{
	static const int order[] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
		REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
	};
	const greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;
	struct snapshot *snapshot = &snapshots[taken];
	uint64_t start = regs[REG_RSP] - RED_ZONE_BYTES;
	size_t count = ((uint64_t)__libc_stack_end - start) / sizeof(uint64_t);

	if (taken == NR_SNAPSHOTS || count > NMIWATCH_STACK_WORDS)
		return;
	*snapshot = (struct snapshot) { .start = start, .words = room, .nr_words = count };
	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		snapshot->registers[i] = regs[order[i]];
	memcpy(room, (void *)start, count * sizeof(uint64_t));
	room += count;
	follow_frame_pointers(snapshot, regs[REG_RIP], regs[REG_RSP], regs[REG_RBP]);
	__atomic_store_n(&taken, taken + 1, __ATOMIC_RELAXED);
}

static json_object *make_tree(int levels)
{
	json_object *tree = json_object_new_object();
	char key[32];

	for (int i = random() % 3; i < 4; i++) {
		snprintf(key, sizeof(key), "key%ld", random());
		json_object_object_add(tree, key, levels && random() % 2 ? make_tree(levels - 1) :
						  json_object_new_double(drand48()));
	}
	return tree;
}

static int compare_texts(const void *left, const void *right)
{
	return strverscmp(left, right);
}

static void sort_words(const char *text)
{
	static char words[200][16];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		snprintf(words[i], sizeof(*words), "%.15s", text + random() % strlen(text));
	qsort(words, ARRAY_SIZE(words), sizeof(*words), compare_texts);
}

static void search(const char *text)
{
	regex_t pattern;

	if (regcomp(&pattern, "\"key[0-9]*(12|34)+\": (\\{|0\\.[5-9]{3})", REG_EXTENDED))
		errx(2, "a bad pattern");
	regexec(&pattern, text, 0, NULL, 0);
	regfree(&pattern);
}

static void work(void)
{
	static char name[MAX_NAME_BYTES];
	static unsigned char packed[1 << 16];
	struct json_object *tree = make_tree(8);
	const char *text = json_object_to_json_string(tree);

	json_object_put(json_tokener_parse(text));
	search(text);
	sort_words(text);
	compress(packed, &(uLongf) { sizeof(packed) }, (const Bytef *)text, strlen(text));
	json_object_put(tree);
	for (int i = 0; i < 20; i++)
		demangle_unguarded("_ZNSt3mapISsSt6vectorISt4pairIiSsESaIS2_EESt4lessISsEEixERKSs",
				   name);
}

const struct snapshot *take_snapshots(void)
{
	struct timeval period = { .tv_usec = SNAPSHOT_NS / 1000 };

	room = xcalloc(NR_SNAPSHOTS, NMIWATCH_STACK_WORDS * sizeof(uint64_t));
	sigaction(SIGALRM, &(struct sigaction) { .sa_sigaction = take_one, .sa_flags = SA_SIGINFO },
		  NULL);
	setitimer(ITIMER_REAL, &(struct itimerval) { period, period }, NULL);
	while (__atomic_load_n(&taken, __ATOMIC_RELAXED) < NR_SNAPSHOTS)
		work();
	setitimer(ITIMER_REAL, &(struct itimerval) {}, NULL);
	return snapshots;
}
