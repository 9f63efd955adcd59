# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The disk of a Debian 12 server, as it is before anyone has heard of nmiwatch.

image_packages='systemd-sysv udev dbus procps kmod initramfs-tools zstd kdump-tools makedumpfile man-db'
image_packages+=" bash-completion dkms git jq protobuf-c-compiler python3-docutils $tool_packages"

# The guest has no network, so it has all that an install would fetch.
make_image() {
	local release
	release=$(<"$kernel/release")
	mkdir -p etc/initramfs-tools/conf.d etc/systemd/system
	echo '/dev/vda / ext4 defaults 0 0' >etc/fstab
	echo server >etc/hostname
	# Under emulation, a full initramfs takes minutes to make.
	printf '%s\n' MODULES=list RESUME=none COMPRESSLEVEL=1 >etc/initramfs-tools/conf.d/small
	printf '%s\n' virtio_pci virtio_blk ext4 >etc/initramfs-tools/modules
	cat >etc/systemd/system/selftest.service <<-EOF
		[Unit]
		After=multi-user.target
		SuccessAction=reboot
		FailureAction=reboot
		[Service]
		ExecStart=sh -c 'mount -t 9p -o trans=virtio,msize=512000 host /mnt && exec sh /mnt/step'
		StandardOutput=tty
		TTYPath=/dev/ttyS1
	EOF
	# shellcheck disable=SC2016
	private_apt amd64 apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' \
		'Origin: Debian' | grep ' bookworm' | sort -u >sources.list
	# shellcheck disable=SC2016
	mmdebstrap --mode=unshare --variant=apt \
		--include="$image_packages linux-image-$release linux-headers-$release" \
		--essential-hook='sync-in etc /etc' \
		--essential-hook='echo kdump-tools kdump-tools/use_kdump boolean false |
				  chroot "$1" debconf-set-selections' \
		--customize-hook='chroot "$1" systemctl mask apt-daily.timer \
				  apt-daily-upgrade.timer man-db.timer dpkg-db-backup.timer fstrim.timer' \
		bookworm root.tar sources.list
	mkdir root
	fakeroot sh -ec 'tar -xf root.tar -C root && mke2fs -q -t ext4 -d root disk 4G'
	rm -rf etc root root.tar
}

# Sets $pristine to the file.
need_image() {
	local dir
	dir=$cache/system-$(declare -f make_image | cat - "$kernel/release" <(echo "$image_packages") | digest)
	cached "$dir" 'Installing Debian 12 in a disk image, once' make_image
	# shellcheck disable=SC2034
	pristine=$dir/disk
}
