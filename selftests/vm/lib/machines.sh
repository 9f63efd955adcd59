# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The test machines. The variables set here are read by the other libraries.

machines='arm64-pmu x86-intel x86-amd x86-6.12 arm64-debug x86-6.1 arm64-stock x86-fp x86-rt'
machines+=' arm64-next x86-next arm64-builtin'

# A machine has either $flavour, a kernel of Debian's, or $configs, one of ours from 6.12. With
# $suite, either is the newest in that suite of Debian's. With $copy_of it is that machine's, but
# with nmiwatch built in. An x86 machine with a $pmu has that CPU; see ../qemu/pmu.c.
select_machine() {
	local lacks intel=vendor=GenuineIntel,family=6,model=85,stepping=7
	machine=$1 flavour='' configs='' suite='' copy_of='' pmu='' boot_args=''
	case $machine in
	arm64-pmu) debarch=arm64 configs='small arm64' boot_args=irqchip.gicv3_pseudo_nmi=1 ;;
	arm64-debug)
		debarch=arm64 configs='small arm64 debug'
		boot_args='irqchip.gicv3_pseudo_nmi=1 panic_on_warn=1 preempt=full'
		boot_args+=' workqueue.watchdog_thresh=0 reserve_mem=2M:4096:nmiwatch'
		;;
	arm64-next)
		debarch=arm64 configs='small arm64' suite=trixie-backports
		boot_args=irqchip.gicv3_pseudo_nmi=1
		;;
	arm64-builtin)
		debarch=arm64 configs='small arm64' copy_of=arm64-pmu
		boot_args=irqchip.gicv3_pseudo_nmi=1
		;;
	arm64-stock) debarch=arm64 flavour=arm64 ;;
	x86-6.12) debarch=amd64 flavour=6.12-amd64 ;;
	x86-intel) debarch=amd64 flavour=6.12-amd64 pmu=$intel ;;
	x86-next) debarch=amd64 flavour=amd64 suite=trixie-backports pmu=$intel ;;
	x86-amd) debarch=amd64 flavour=6.12-amd64 pmu=family=23,model=49 ;;
	x86-6.1) debarch=amd64 flavour=amd64 ;;
	x86-rt) debarch=amd64 flavour=6.12-rt-amd64 ;;
	x86-fp) debarch=amd64 configs='small x86-fp' ;;
	*) die "no machine is called '$machine'; there are: $machines" ;;
	esac

	case $debarch in
	arm64)
		arch=arm64 triplet=aarch64-linux-gnu image=Image
		qemu=(-M 'virt,gic-version=3' -cpu cortex-a57 -device virtio-serial-device)
		boot_args+=' console=ttyAMA0'
		arch_packages='qemu-system-arm gcc-aarch64-linux-gnu libc6-dev-arm64-cross'
		;;
	amd64)
		arch=x86 triplet=x86_64-linux-gnu image=bzImage
		# Emulated, string instructions and five levels of page tables are slow. And a CPU
		# that is offline would wait in MWAIT, for which QEMU spins.
		lacks=$(printf '%s=off,' erms fsrm fsrs fzrm fsrc la57 monitor)
		qemu=(-M pc -cpu "max,$lacks${pmu:-pmu=off}" -vga none -device virtio-serial-pci)
		[ -z "$pmu" ] || boot_args+=' tsc=reliable'
		# On a busy host the boot-time test of the timer interrupt fails at random.
		boot_args+=' console=ttyS0 no_timer_check cryptomgr.notests'
		arch_packages=''
		;;
	esac
	kmake=(make -j "$(nproc)" "ARCH=$arch" "CROSS_COMPILE=$triplet-")
}

# Without a PMU, the demo waits neither for a build of QEMU nor for the kernel's source.
is_quick_demo() {
	[ -n "${NMIWATCH_DEMO-}" ] && [ -z "$pmu" ]
}

# The emulated PMU needs emulation. NMIWATCH_KVM=0 asks for that anyway. A KVM that lacks the
# CPU's support, such as PVM, cannot boot an ordinary kernel.
can_use_kvm() {
	[[ $arch = x86 && -z $pmu && ${NMIWATCH_KVM-} != 0 && -r /dev/kvm && -w /dev/kvm ]] &&
		grep -qwE 'vmx|svm' /proc/cpuinfo
}
