/* SPDX-License-Identifier: GPL-2.0 */
/* The counters knob, set with names that the module cannot look up. */
#ifndef MODULE_COUNTERS_H
#define MODULE_COUNTERS_H

/* @text is a list of events, separated by commas, or empty. A mistake ends the program. */
void counters_knob_set(const char *text);
void counters_knob_print(void);

#endif
