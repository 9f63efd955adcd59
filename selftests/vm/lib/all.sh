# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The caller sets $top to the root of the checkout.

. "${top:?}/selftests/vm/lib/common.sh"
. "$top/selftests/vm/lib/timing.sh"
. "$top/selftests/vm/lib/machines.sh"
. "$top/selftests/vm/lib/debian.sh"
. "$top/selftests/vm/lib/kernel.sh"
. "$top/selftests/vm/lib/build.sh"
. "$top/selftests/vm/lib/qemu.sh"
. "$top/selftests/vm/lib/choose.sh"
. "$top/selftests/vm/lib/plan.sh"
. "$top/selftests/vm/lib/results.sh"
