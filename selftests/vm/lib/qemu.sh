# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The QEMU of the x86 machines: Debian 13's source, with what is in ../qemu/.
#
# Debian 12's can go on running code that another vCPU has just patched. An x86 kernel patches
# by way of a breakpoint, and then dies of "Oops: int3".

qemu_packages='dpkg-dev libglib2.0-dev ninja-build patch python3-venv zlib1g-dev'

unpack_qemu() {
	private_apt amd64-trixie apt-get -o "Dir::Cache::archives=$PWD" install -y --download-only \
		qemu-system-x86
	unpack_debs
	ln -s "usr/lib/$triplet/ld-linux-x86-64.so.2" qemu-system-x86_64
}

build_qemu() {
	private_apt amd64-trixie apt-get download meson qemu-system-data seabios
	unpack_debs
	private_apt amd64-trixie apt-get source --download-only qemu
	dpkg-source --no-check -x ./*.dsc source
	cat "$vm"/qemu/*.patch | patch -d source -p 1
	cp "$vm/qemu/pmu.c" source/target/i386/tcg/system/
	printf 'CONFIG_%s=y\n' I440FX HPET WDT_IB6300ESB VIRTIO_{9P,BLK,PCI,SERIAL} \
		>source/configs/devices/x86_64-softmmu/ours.mak
	mkdir build
	(
		export PYTHONPATH=$PWD/usr/lib/python3/dist-packages
		cd build &&
			../source/configure --python=/usr/bin/python3 --target-list=x86_64-softmmu \
				--without-default-features --without-default-devices \
				--with-devices-x86_64=ours --enable-{attr,kvm,virtfs} \
				--disable-{debug-info,download,install-blobs,qom-cast-debug} \
				--enable-trace-backends=nop &&
			nice ninja -j "$(nproc)" qemu-system-x86_64
	) || return
	mv build/qemu-system-x86_64 .
	rm -rf build source qemu_*
}

# Puts the program in front of $qemu, its arguments.
need_qemu() {
	local dir
	if [ "$arch" != x86 ]; then
		qemu=(qemu-system-aarch64 "${qemu[@]}")
		return
	elif is_quick_demo; then
		dir=$cache/qemu-trixie
		cached "$dir" "Fetching Debian 13's QEMU, into the cache" unpack_qemu
		qemu=(--library-path "$dir/usr/lib/$triplet" "$dir/usr/bin/qemu-system-x86_64" "${qemu[@]}")
	else
		dir=$cache/qemu-$(declare -f build_qemu | cat - "$vm"/qemu/* | digest)
		# shellcheck disable=SC2086
		install_packages $qemu_packages
		cached "$dir" 'Building QEMU, once (about 3 minutes)' build_qemu
	fi
	qemu=("$dir/qemu-system-x86_64" "${qemu[@]}" -L "$dir/usr/share/qemu" -L "$dir/usr/share/seabios")
}
