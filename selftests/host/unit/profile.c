// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"
#include "lib/cpulist.h"
#include "profile/folded.h"
#include "profile/table.h"

/* @names are kernel functions, one letter each, innermost first. */
static void add(struct profile *profile, const char *comm, const char *names, int samples,
		int weight_ns)
{
	const struct function *frames[MAX_DEPTH];
	size_t depth = strlen(names);

	for (size_t i = 0; i < depth; i++)
		frames[i] = profile_function(profile, (char[]){ names[i], 0 }, "vmlinux", true);
	while (samples--)
		profile_add(profile, comm, frames, depth, 1, weight_ns);
}

static const char *render(struct profile *profile, void (*format)(FILE *, const struct profile *))
{
	static char text[4096];
	FILE *to = fmemopen(text, sizeof(text), "w");

	profile_finish(profile);
	format(to, profile);
	fclose(to);
	profile_free(profile);
	return text;
}

TEST(counts_follow_the_weights_and_add_up_to_the_samples)
{
	struct profile profile = {};

	add(&profile, "x", "ba", 5, 400);
	add(&profile, "x", "ca", 5, 100);
	EXPECT_STREQ(render(&profile, format_folded), "x;a_[k];b_[k] 8\nx;a_[k];c_[k] 2\n");
}

TEST(a_name_cannot_add_a_frame_or_a_line)
{
	struct profile profile = {};

	add(&profile, "a;b\n\\\033\xff", "f", 1, 1);
	add(&profile, "", "f", 1, 1);
	EXPECT_STREQ(render(&profile, format_folded),
		     "[unnamed];f_[k] 1\na\\x3bb\\x0a\\x5c\\x1b\\xff;f_[k] 1\n");
}

TEST(recursion_counts_once_in_the_total)
{
	struct profile profile = {};

	add(&profile, "x", "aba", 3, 1);
	add(&profile, "x", "b", 1, 1);
	EXPECT_STREQ(strchr(render(&profile, format_table), '\n'), "\n"
		     "       3   75.00   75.00  vmlinux          a\n"
		     "       1   25.00  100.00  vmlinux          b\n");
}

TEST(a_full_profile_grows_no_more_and_keeps_its_totals)
{
	static char name[1 << 16];
	struct profile profile = {};
	const struct function *frame;

	memset(name, 'x', sizeof(name) - 1);
	for (int i = 0; i < 4000; i++) {
		name[sprintf(name, "%d", i)] = 'x';
		frame = profile_function(&profile, name, "-", false);
		profile_add(&profile, name, &frame, 1, 1, 1);
	}
	profile_finish(&profile);
	EXPECT_LT(profile.bytes, PROFILE_MAX_BYTES + 2 * sizeof(name));
	EXPECT_EQ(profile.samples, 4000);
	EXPECT_STREQ(profile.stacks[profile.nr_stacks - 1]->frames[0]->name, PROFILE_FULL);
	EXPECT_EQ(profile.stacks[profile.nr_stacks - 1]->count, 4000 - (profile.nr_stacks - 1));
	profile_free(&profile);
}

TEST(memory_does_not_grow_with_samples_of_known_stacks)
{
	struct profile profile = {};
	size_t bytes;

	add(&profile, "x", "ba", 1, 1);
	bytes = profile.bytes;
	add(&profile, "x", "ba", 1000, 1);
	EXPECT_EQ(profile.bytes, bytes);
	profile_free(&profile);
}

TEST(stacks_that_a_late_name_makes_alike_become_one)
{
	struct profile profile = {};

	add(&profile, "x", "ba", 2, 1);
	add(&profile, "x", "ca", 3, 1);
	profile_replace(&profile, site_of(profile.functions[0]), site_of(profile.functions[2]));
	profile_finish(&profile);
	EXPECT_EQ(profile.nr_stacks, 1);
	EXPECT_STREQ(render(&profile, format_folded), "x;a_[k];c_[k] 5\n");
}

/* @names is as for add(), and makes one frame. Each function is at @line. */
static const struct site *site_with(struct profile *profile, const char *names, unsigned int line)
{
	const struct site *site = NULL;

	for (size_t i = strlen(names); i--;) {
		site = profile_site(profile, &(struct site) {
			profile_function(profile, (char[]){ names[i], 0 }, "-", false), site, "a.c",
			line
		});
	}
	return site;
}

static void add_sites(struct profile *profile, const struct site *site, size_t count)
{
	const struct site *sites[MAX_DEPTH];

	for (size_t i = 0; i < count; i++)
		sites[i] = site;
	profile_add_stack(profile, &(struct stack) {
		.comm = "x", .nr_sites = count, .sites = sites, .weight_ns = 1
	}, 1);
}

TEST(lines_part_stacks_only_where_they_are_wanted_and_never_in_a_folded_file)
{
	for (int wanted = 0; wanted < 2; wanted++) {
		struct profile profile = { .wants_lines = wanted };

		add_sites(&profile, site_with(&profile, "ba", 1), 1);
		add_sites(&profile, site_with(&profile, "ba", 2), 1);
		EXPECT_EQ(profile.nr_stacks, 1 + wanted);
		EXPECT_STREQ(render(&profile, format_folded), "x;a;b 2\n");
	}
}

TEST(lines_are_given_up_before_stacks_are)
{
	struct profile profile = { .wants_lines = true };

	for (unsigned int line = 1; line < 2 * PROFILE_MAX_BYTES / 8192; line++)
		add_sites(&profile, site_with(&profile, "a", line), 512);
	EXPECT_FALSE(profile.overflowed);
	EXPECT_EQ(profile.stacks[0]->sites[0]->line, 1);
	EXPECT_EQ(profile.stacks[profile.nr_stacks - 1]->sites[0]->line, 0);
	profile_free(&profile);
}

TEST(a_stack_that_inlined_frames_make_too_deep_is_marked)
{
	struct profile profile = {};
	const struct site *late = site_with(&profile, "z", 0);

	add_sites(&profile, site_with(&profile, "dcba", 0), MAX_DEPTH / 4);
	add_sites(&profile, site_with(&profile, "dcba", 0), MAX_DEPTH / 4 + 1);
	add_sites(&profile, late, MAX_DEPTH);
	profile_replace(&profile, late, site_with(&profile, "dcba", 0));
	profile_finish(&profile);
	ASSERT_EQ(profile.nr_stacks, 2);
	EXPECT_EQ(profile.stacks[0]->count, 2);
	EXPECT_STREQ(profile.stacks[0]->frames[0]->name, "d");
	EXPECT_STREQ(profile.stacks[0]->frames[MAX_DEPTH - 4]->name, "[truncated]");
	EXPECT_EQ(profile.stacks[0]->depth, MAX_DEPTH - 3);
	EXPECT_EQ(profile.stacks[1]->depth, MAX_DEPTH);
	EXPECT_STREQ(profile.stacks[1]->frames[MAX_DEPTH - 1]->name, "a");
	profile_free(&profile);
}

static void add_counts(struct profile *profile, const char *name, uint64_t cycles,
		       uint64_t instructions, unsigned int missed)
{
	static struct event pair[] = {
		{ "cycles", { .config = PERF_COUNT_HW_CPU_CYCLES } },
		{ "instructions", { .config = PERF_COUNT_HW_INSTRUCTIONS } },
	};
	const struct function *frame = profile_function(profile, name, "vmlinux", true);

	profile->counters = (struct events) { ARRAY_SIZE(pair), pair };
	profile_add_stack(profile, &(struct stack) {
		.depth = 1, .frames = &frame, .weight_ns = 1,
		.deltas = { cycles, instructions }, .missed = missed,
	}, 1);
}

TEST(a_missed_count_is_not_zero_and_is_kept_out_of_the_ratio)
{
	struct profile profile = {};

	add_counts(&profile, "a", 100, 150, 0);
	add_counts(&profile, "a", 100, 0, 2);
	add_counts(&profile, "b", 100, 0, 2);
	add_counts(&profile, "c", 100, 0, 0);
	EXPECT_EQ(profile.missed[1], 2);
	EXPECT_STREQ(strchr(render(&profile, format_table), '\n'), "\n"
		     "       2   50.00   50.00            200          >=150   1.50  vmlinux          a\n"
		     "       1   25.00   25.00            100         missed      -  vmlinux          b\n"
		     "       1   25.00   25.00            100              0   0.00  vmlinux          c\n");
}

TEST(a_cpu_list_reads_back_as_it_was_written)
{
	struct cpulist list;
	char text[64] = "";
	FILE *to = fmemopen(text, sizeof(text), "w");

	ASSERT_TRUE(cpulist_parse(&list, "0,2-3,63-65,8191"));
	cpulist_print(to, &list);
	fclose(to);
	EXPECT_STREQ(text, "0,2-3,63-65,8191");
}

TEST(what_is_no_cpu_list_is_refused)
{
	static const char *const bad[] = { "", ",", "1,", "1-", "-1", "2-1", "1 ", "8192", "0x1" };
	struct cpulist list;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_FALSE(cpulist_parse(&list, bad[i]));
}

TEST_HARNESS_MAIN
