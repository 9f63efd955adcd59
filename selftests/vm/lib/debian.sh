# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Debian's packages: those that the host needs, and those unpacked into the cache.

host_packages='gcc libc6-dev make cpio kmod xz-utils libelf1 protobuf-c-compiler rsync'
kernel_packages='bc bison flex libelf-dev libssl-dev'
lint_packages='clang-tidy node-typescript perl python3-docutils shellcheck sparse'
unit_packages='bash-completion clang dwz g++ gcc-aarch64-linux-gnu jq libc6-dbg'
unit_packages+=' libc6-dev-arm64-cross llvm rustc time'
fuzz_packages='clang libclang-rt-dev llvm'
# What the command is built with.
tool_packages='libdw-dev libelf-dev libiberty-dev libjson-c-dev libkmod-dev libncurses-dev'
tool_packages+=' libprotobuf-c-dev zlib1g-dev'
# Who reads our files, and a terminal. Only the readers stage needs them.
reader_packages='chromium golang-go libxml2-utils nodejs tmux'
deb_packages='bash-completion build-essential debhelper dh-dkms lintian man-db python3-docutils'
system_packages='e2fsprogs fakeroot git mmdebstrap uidmap'

# install_packages NAME...: the only thing that changes the host.
install_packages() {
	local name installed missing=() sudo=()
	command -v dpkg-query >/dev/null || die 'the test machines need a Debian 12 host'
	installed=$(dpkg-query -W -f '${db:Status-Status} ${Package};' "$@" 2>/dev/null || true)
	for name; do
		[[ ";$installed" = *";installed $name;"* ]] || missing+=("$name")
	done
	((${#missing[@]})) || return 0
	say "This host lacks, and apt-get will now install: ${missing[*]}"
	if ((EUID)); then
		sudo -v || die 'install them as root, then try again'
		sudo=(sudo)
	fi
	step 'Updating the package lists' "${sudo[@]}" apt-get update
	step 'Installing' "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends "${missing[@]}"
}

# use_suite STATE SUITE
use_suite() {
	local mirror
	# shellcheck disable=SC2016
	mirror=$(private_apt amd64 apt-get indextargets --format '$(REPO_URI)' \
		'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
	[ -n "$mirror" ] || die "the host's apt sources have no Debian 12 mirror"
	printf '%s\n' {deb,deb-src}" $mirror $2 main" >"$1/sources.list"
	echo "Dir::Etc::SourceList \"$1/sources.list\"; Dir::Etc::SourceParts \"-\";" >>"$1/conf"
}

# private_apt ARCH[-SUITE] TOOL ARG...: the host's sources, or that suite on the host's
# mirror, but a state of our own.
private_apt() {
	local state=${cache:?}/apt-$1 arch=${1%%-*} suite=${1#*-} tool=$2
	shift 2
	mkdir -p "$state/lists/partial" "$state/archives/partial"
	(
		flock 9
		: >"$state/status"
		cat >"$state/conf" <<-EOF
			APT::Architecture "$arch";
			#clear APT::Architectures;
			APT::Architectures { "$arch"; };
			#clear APT::Update::Post-Invoke;
			#clear APT::Update::Post-Invoke-Success;
			APT::Install-Recommends "false";
			APT::Sandbox::User "$(id -un)";
			Debug::NoLocking "true";
			Dir::State "$state";
			Dir::State::status "$state/status";
			Dir::Cache "$state";
			Dir::Cache::pkgcache "pkgcache.bin";
		EOF
		[ "$suite" = "$arch" ] || use_suite "$state" "$suite"
		# Mirrors drop superseded packages, so old lists are of no use.
		if [ -z "$(find "$state" -maxdepth 1 -name updated -mmin -360)" ]; then
			apt-get -c "$state/conf" update >&2
			touch "$state/updated"
		fi
		"$tool" -c "$state/conf" "$@"
	) 9>"$state/lock"
}

# dependencies ARCH PACKAGE PATTERN: those of its dependencies that match.
dependencies() {
	private_apt "$1" apt-cache depends "$2" | sed -n 's/^ *|\?Depends: //p' | grep -E "$3"
}

# Unpack, then delete, the packages in the current directory.
unpack_debs() {
	printf '%s\0' ./*.deb | xargs -0 -P "$(nproc)" -I {} dpkg-deb -x {} .
	rm ./*.deb
}
