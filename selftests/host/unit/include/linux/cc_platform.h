/* SPDX-License-Identifier: GPL-2.0 */
/* The test's kernel runs in a confidential guest. */
#define cc_platform_has(attribute) true
