// SPDX-License-Identifier: GPL-2.0
/* From /proc/nmiwatch/causes to the metrics, with names that no guest has. */
#include <stdlib.h>

#include "status/prometheus.h"

/* Last, because it defines some of the same macros. */
#include "kselftest_harness.h"

static char *metrics_of(const char *causes)
{
	FILE *from = fmemopen((void *)causes, strlen(causes), "r"), *to;
	struct health health = { .cpus = calloc(1, sizeof(*health.cpus)) };
	static char text[8192];

	causes_parse(&health.causes, from);
	fclose(from);
	to = fmemopen(text, sizeof(text), "w");
	health_print_prometheus(to, &health);
	fclose(to);
	causes_free(&health.causes);
	free(health.cpus);
	return text;
}

TEST(label_values_are_escaped)
{
	char *text = metrics_of("verdicts kind=hog confidence=likely culprit=a\"b\\\xff count=2\n");

	EXPECT_TRUE(strstr(text, ",culprit=\"a\\\"b\\\\x5c\\\\xff\"} 2\n"));
}

TEST(a_verdict_without_a_culprit_has_an_empty_label)
{
	char *text = metrics_of("verdicts kind=hog confidence=unknown count=3\n");

	EXPECT_TRUE(strstr(text, "{kind=\"hog\",confidence=\"unknown\",culprit=\"\"} 3\n"));
}

TEST(what_a_newer_module_adds_is_passed_over)
{
	char *text = metrics_of("later kind=x count=1\nincidents more=1 kind=hung count=4\n");

	EXPECT_TRUE(strstr(text, "\nnmiwatch_incidents_total{kind=\"hung\"} 4\n"));
	EXPECT_FALSE(strstr(text, "\"x\""));
}

TEST_HARNESS_MAIN
