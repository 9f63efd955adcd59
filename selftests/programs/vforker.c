// SPDX-License-Identifier: GPL-2.0
/* Waits in vfork() for a child that neither executes nor exits, until it is killed. */
#include <err.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(void)
{
	pid_t child = vfork();

	if (child < 0)
		err(1, "vfork");
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		pause();
		_exit(0);
	}
	return 0;
}
