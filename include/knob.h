/* SPDX-License-Identifier: GPL-2.0 */
/* A knob is a boot parameter, a module parameter and a sysctl, declared once. */
#ifndef NW_KNOB_H
#define NW_KNOB_H

#include <linux/moduleparam.h>

/**
 * struct nw_knob - a setting
 * @name: the same in all three places
 * @values: what it takes, in words, for the log
 * @set: parse and store @text, or change nothing and return an error; NULL for a number
 * @get: write the value and a newline to @buf, a page, and return the length; NULL for a number
 * @value: the number
 * @min: the least that it takes
 * @max: the most
 * @may_be_zero: it takes zero besides
 *
 * One mutex serialises every @set and @get. They only store a value, and must not wait for a
 * CPU. kick.h says how it gets there.
 */
struct nw_knob {
	const char *name;
	const char *values;
	int (*set)(const struct nw_knob *knob, const char *text);
	int (*get)(const struct nw_knob *knob, char *buf);
	unsigned int *value;
	unsigned int min;
	unsigned int max;
	bool may_be_zero;
};

extern const struct kernel_param_ops nw_knob_ops;

/* Defines NAME_knob, for nw_add_knob(). */
#define NW_KNOB(_name, _values, _purpose, ...)					\
	static struct nw_knob _name##_knob = {					\
		.name = #_name, .values = _values, __VA_ARGS__			\
	};									\
	module_param_cb(_name, &nw_knob_ops, &_name##_knob, 0644);		\
	MODULE_PARM_DESC(_name, _purpose " (" _values ")")

/* For a knob's @set. */
int nw_knob_parse_number(const struct nw_knob *knob, const char *text, unsigned int *value);
int nw_knob_set_number(const struct nw_knob *knob, const char *text);

/* For a knob's @set: whether the value comes from the kernel's or modprobe's command line. */
bool nw_knobs_loading(void);

/* The knobs that have been added by then become sysctls. */
void nw_add_knob(struct nw_knob *knob);
int nw_knobs_publish(void);
void nw_knobs_shutdown(void);

#endif
