#!/bin/bash
# Sourced by the scripts that check the project in a Debian root of its own.

die() {
  echo "error: $*" >&2
  exit 2
}

# Prints nothing on a host that is not Debian, and debootstrap then uses its own default.
host_mirror() {
  command -v apt-get >/dev/null || return 0
  # shellcheck disable=SC2016  # apt expands it
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

make_root() {
  local mirror=${MIRROR:-$(host_mirror)} proxy=
  if command -v apt-config >/dev/null; then
    eval "$(apt-config shell proxy Acquire::http::Proxy)"
  fi
  http_proxy=${http_proxy:-$proxy} debootstrap --variant=minbase "$1" "$root" ${mirror:+"$mirror"}
  if [[ -n $proxy ]]; then
    echo "Acquire::http::Proxy \"$proxy\";" >"$root/etc/apt/apt.conf.d/proxy"
  fi
  mkdir "$root/source"
}

# Runs a command in the root, with the project at /source. Its mounts and processes end with it.
in_root() {
  # shellcheck disable=SC2016  # the inner shell expands them
  unshare --mount --pid --fork --kill-child sh -euc '
    root=$1 project=$2
    shift 2
    mount -t proc proc "$root/proc"
    mount --rbind /dev "$root/dev"
    mount -t tmpfs tmpfs "$root/dev/shm"
    mount --bind -o ro "$project" "$root/source"
    exec chroot "$root" env -i PATH=/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8 \
      DEBIAN_FRONTEND=noninteractive ${http_proxy:+"http_proxy=$http_proxy"} "$@"
  ' sh "$root" "$project" "$@"
}

# usage: open_root SUITE [FOLDER]. Sets $project and $root, and makes the root unless it is there.
open_root() {
  ((EUID == 0)) || die "debootstrap and chroot need root; use sudo"
  project=$(realpath "$(dirname "$0")/..")
  "$project/scripts/install-packages" debootstrap
  root=$(realpath -m "${2:-$project/build-$1}")
  if [[ ! -d $root/source || ! -f $root/etc/debian_version ]]; then
    [[ -z $(ls -A "$root" 2>/dev/null) ]] || die "$root is not a finished root; remove it or name another folder"
    make_root "$1"
  fi
  cp -L /etc/hosts /etc/resolv.conf "$root/etc/"
}

# Like in_root. A build fetches its charting library from the npm registry that this machine uses and trusts.
build_in_root() {
  install -D -m 644 "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" "$root/etc/ssl/certs/ca-certificates.crt"
  in_root env "NPM_CONFIG_REGISTRY=$(npm config get registry 2>/dev/null || true)" "$@"
}
