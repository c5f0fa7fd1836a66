# shellcheck shell=bash
# Sourced by the other scripts, to install what they need outside the checkout.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/hive-advise

say() { echo "${0##*/}: $*" >&2; }

# need PROGRAM DEBIAN_PACKAGES [CONDA_PACKAGE] puts a program on PATH: from conda-forge if there is
# micromamba, which needs no root, and from apt otherwise.
need() {
  local program=$1 conda=${3:-} packages sudo=()
  read -ra packages <<<"$2"
  PATH=$PATH:/usr/sbin:$cache/programs/$program/bin
  command -v "$program" >/dev/null && return
  say "installing $program"
  if [[ $conda ]] && command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$cache/programs/$program" -c conda-forge --override-channels "$conda" >&2 && return
  fi
  ((EUID == 0)) || sudo=(sudo)
  if ((${#packages[@]})) && command -v apt-get >/dev/null; then
    "${sudo[@]}" apt-get update -qq >&2 &&
      "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >&2 && return
  fi
  say "cannot install $program; install it and run this again"
  return 1
}

# need_databases installs the servers that sync is tried on. Only Debian's PostgreSQL is within reach of
# the unprivileged user that it must run as.
need_databases() {
  need pg_ctlcluster postgresql
  need mysqld mariadb-server mysql-server
}

# need_python NAME REQUIREMENT... makes a virtual environment and sets $venv to its bin folder.
need_python() {
  local dir=$cache/venvs/$1
  shift
  venv=$dir/bin
  [[ -e $dir/requirements && $(<"$dir/requirements") == "$*" ]] && return
  need python3 "python3 python3-venv" python
  say "installing $*"
  python3 -m venv --clear "$dir"
  "$venv/pip" install -q --disable-pip-version-check "$@" >&2
  echo "$*" >"$dir/requirements"
}
