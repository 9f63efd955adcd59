# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh

# ms_between FROM TO <LOG: from the first line that matches FROM to the next that
# matches TO, by the kernel's timestamps. Prints -1 if either is missing.
ms_between() {
	tr -d '[]' | awk -v from="$1" -v to="$2" '
		start && !end && $0 ~ to { end = $1 }
		!start && $0 ~ from { start = $1 }
		END { printf "%d\n", end ? (end - start) * 1000 : -1 }'
}
