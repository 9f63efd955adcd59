// SPDX-License-Identifier: GPL-2.0
/* The flame graph, top's page and gzip, at sizes that no guest reaches. */
#include <zlib.h>

#include "profile/flame.h"
#include "profile/gzip.h"
#include "profile/svg.h"
#include "top/top.h"

/* Last, because it defines some of the same macros. */
#include "kselftest_harness.h"

/* @names are one letter each, outermost first. */
static void add(struct profile *profile, const char *names, bool masked, int samples)
{
	const struct function *frames[MAX_DEPTH];
	struct stack stack = { .comm = "x", .masked = masked, .frames = frames };

	stack.weight_ns = samples;
	for (size_t i = strlen(names); i--;)
		frames[stack.depth++] = profile_function(profile, (char[]){ names[i], 0 }, "-",
							 true);
	profile_add_stack(profile, &stack, samples);
}

static void add_leaf(struct profile *profile, const char *name, int samples)
{
	const struct function *frame = profile_function(profile, name, name, false);

	profile_add(profile, "x", &frame, 1, samples, samples);
}

TEST(callees_stand_on_their_caller_with_the_masked_ones_first)
{
	struct profile profile = {};
	char text[256] = "", *end = text;
	struct flame flame;

	add(&profile, "a", false, 1);
	add(&profile, "aba", false, 2);
	add(&profile, "ac", false, 1);
	add(&profile, "ac", true, 3);
	add(&profile, "ad", false, 5);
	add(&profile, "e", false, 6);
	profile_finish(&profile);
	flame = flame_lay_out(&profile);
	for (const struct box *box = flame.boxes; box < flame.boxes + flame.nr_boxes; box++)
		end += sprintf(end, "%zu%s:%lu+%lu/%lu ", box->level,
			       box->function ? box->function->name : "", box->start, box->count,
			       box->masked);
	EXPECT_STREQ(text, "0:0+18/3 1:0+18/3 2a:0+12/3 3c:0+4/3 3b:4+2/0 4a:4+2/0 3d:6+5/0 2e:12+6/0 ");
	EXPECT_EQ(flame.levels, 5);
	free(flame.boxes);
	profile_free(&profile);
}

static char *svg_of(struct profile *profile)
{
	size_t size;
	char *text;
	FILE *to = open_memstream(&text, &size);

	profile_finish(profile);
	format_svg(to, profile);
	fclose(to);
	profile_free(profile);
	return text;
}

TEST(a_graph_of_too_many_boxes_drops_the_narrowest_and_says_so)
{
	struct profile profile = {};
	char name[16], *svg;

	for (int i = 0; i < FLAME_MAX_BOXES; i++) {
		sprintf(name, "f%d", i);
		add_leaf(&profile, name, 1);
	}
	add_leaf(&profile, "wide", 2);
	svg = svg_of(&profile);
	EXPECT_NE(strstr(svg, "data-start=\"0\" data-count=\"20002\"><title>all"), NULL);
	EXPECT_NE(strstr(svg, "data-start=\"20000\" data-count=\"2\"><title>wide"), NULL);
	EXPECT_EQ(strstr(svg, "data-count=\"1\""), NULL);
	EXPECT_NE(strstr(svg, "fewer than 2 samples are left out"), NULL);
	free(svg);
}

TEST(a_function_or_an_image_cannot_add_markup)
{
	struct profile profile = {};
	char *svg;

	add_leaf(&profile, "<evil>&\1", 1);
	svg = svg_of(&profile);
	EXPECT_EQ(strstr(svg, "<evil"), NULL);
	EXPECT_NE(strstr(svg, "&lt;evil&gt;&amp;\\x01 (&lt;evil&gt;&amp;\\x01)"), NULL);
	free(svg);
}

TEST(gzip_keeps_what_does_not_shrink)
{
	static unsigned char data[300000], back[sizeof(data) + 1];
	FILE *file = tmpfile();
	struct gzip *gzip = gzip_open(file);
	gzFile reader;

	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = random();
	gzip_write(gzip, data, 1);
	gzip_write(gzip, data + 1, sizeof(data) - 1);
	gzip_close(gzip);
	rewind(file);
	reader = gzdopen(dup(fileno(file)), "r");
	EXPECT_FALSE(gzdirect(reader));
	EXPECT_EQ(gzread(reader, back, sizeof(back)), sizeof(data));
	EXPECT_EQ(gzclose(reader), Z_OK);
	EXPECT_EQ(memcmp(data, back, sizeof(data)), 0);
	fclose(file);
}

static bool has_line(const struct textbuf *buf, size_t rows, const char *part)
{
	for (size_t i = 0; i < buf->count && i < rows; i++) {
		if (strstr(buf->lines[i].text, part))
			return true;
	}
	return false;
}

TEST(top_finds_room_for_the_worst_of_many_cpus_on_any_screen)
{
	static struct top_cpu cpus[1024];
	struct top_interval interval = { .end = 1, .cpus = cpus, .nr_cpus = ARRAY_SIZE(cpus) };
	struct textbuf buf;

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++)
		cpus[i] = (struct top_cpu) { i, { .sampled_ns = 10 } };
	/* It slept for half of the interval, when its counter stood still. */
	cpus[777].time = (struct cpu_time) { .sampled_ns = 500, .masked_ns = 400 };
	interval.profile.duration_ns = 1000;
	add_leaf(&interval.profile, "hottest", 1);
	profile_finish(&interval.profile);

	for (size_t size = 0; size < 60; size++) {
		buf = top_render(&interval, &(struct top_view) { size, 1 + 4 * size });
		EXPECT_TRUE(has_line(&buf, SIZE_MAX, " 777  40.0% [####      ]"));
		EXPECT_TRUE(size < 10 || has_line(&buf, size, "hottest"));
		textbuf_free(&buf);
	}
	buf = top_render(&interval, &(struct top_view) {});
	EXPECT_GT(buf.count, ARRAY_SIZE(cpus));
	textbuf_free(&buf);
	profile_free(&interval.profile);
}

TEST_HARNESS_MAIN
