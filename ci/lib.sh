# shellcheck shell=bash
# What the scripts here share. Sourcing it moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

CACHE=${MILLRACE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/millrace}

step() { printf '==> [%d:%02d] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

maven() { mvn --batch-mode --no-transfer-progress -Dstyle.color=never "$@"; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

apt_install() {
  command -v apt-get >/dev/null || die "Install the equivalent of these Debian packages: $*"
  step "Installing $*"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# need COMMAND PACKAGE
need() { command -v "$1" >/dev/null || apt_install "$2"; }

need_system_ucx() {
  [[ $(PATH=$PATH:/sbin ldconfig -p) == *libucp.so.0* ]] || apt_install libucx0
}

# conda_prefix PACKAGE VERSION [OPTION...]: installs it from conda-forge once, and prints its prefix.
conda_prefix() {
  local prefix=$CACHE/$1-$2
  if ! compgen -G "$prefix/conda-meta/$1-$2*.json" >/dev/null; then
    local conda
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
      die "$1 $2 comes from conda-forge: put micromamba, mamba or conda on the PATH."
    step "Installing $1 $2 from conda-forge"
    rm -rf "$prefix"
    "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
      "${@:3}" "$1=$2" >&2 || die "Could not install $1 $2."
  fi
  echo "$prefix"
}

# Tests and the soak find the other UCX versions through these variables.
need_conda_ucx() {
  MILLRACE_UCX_1_18=$(conda_prefix ucx 1.18)
  MILLRACE_UCX_1_22=$(conda_prefix ucx 1.22)
  export MILLRACE_UCX_1_18 MILLRACE_UCX_1_22
}
