/* SPDX-License-Identifier: GPL-2.0 */
/* The test's kernel runs in a confidential guest. */
#define CC_ATTR_GUEST_MEM_ENCRYPT 1
#define cc_platform_has(attribute) ((attribute) == CC_ATTR_GUEST_MEM_ENCRYPT)
