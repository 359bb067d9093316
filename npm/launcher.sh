#!/bin/sh
# The main npm package holds a copy of this script under each command's name. It starts the real program, which is in
# the package for this platform. npm cannot link that one itself: a command has one path for all platforms, and
# before version 11 npm deletes a project's commands if a platform package that it skipped declares them too.
name=${0##*/}

fail() {
  echo "$name: $*" >&2
  exit 1
}
from_source='Build Agent Kernel from its sources with "make install".'

system=$(uname -sm)
case $system in
'Linux x86_64') package=agent-kernel-linux-x64 loader=/lib64/ld-linux-x86-64.so.2 ;;
'Linux aarch64') package=agent-kernel-linux-arm64 loader=/lib/ld-linux-aarch64.so.1 ;;
'Darwin x86_64') package=agent-kernel-darwin-x64 loader= ;;
'Darwin arm64') package=agent-kernel-darwin-arm64 loader= ;;
*) fail "there is no npm package for $system, only for Linux and macOS on x64 and arm64. $from_source" ;;
esac
if [ -n "$loader" ] && [ ! -e "$loader" ]; then
  fail "the npm package needs glibc, and this Linux has another C library, such as Alpine's musl. $from_source"
fi

# npm puts the platform's package inside the main one or beside it. On a Mac it follows Node's architecture, which
# under Rosetta is not the shell's.
launcher=$(readlink -f "$0")
here=${launcher%/*}
programs=
for candidate in "$package" "${package%-*}-arm64" "${package%-*}-x64"; do
  for folder in "../node_modules/$candidate/bin" "../../$candidate/bin"; do
    if [ -x "$here/$folder/agent-kernel" ]; then programs=$folder && break 2; fi
  done
  [ -z "$loader" ] || break
done
[ -n "$programs" ] ||
  fail "the package $package, which holds the program, is missing. Install it together with agent-kernel, without --omit=optional."

program_for() {
  case $1 in
  agent-kernel-hook) program=agent-kernel-hook ;;
  *) program=agent-kernel ;;
  esac
}

# step_aside replaces every copy of this script with a link to its program, so that the PATH leads straight there.
step_aside() {
  # Another run may have just done so, and then $here is the programs' own folder.
  [ "$(head -c 2 "$here/agent-kernel-hook")" = '#!' ] || return 0

  for copy in "$here"/*; do
    program_for "${copy##*/}"
    ln -s "$programs/$program" "$here/.new-$$" || return 0
    mv -f "$here/.new-$$" "$copy"
  done
}

case $0:${1-} in
# A project's node_modules/.bin is on the PATH only under npx, so settings must not come to rely on it.
*/.bin/"$name":*) ;;
# Agents start several of these at once, and a shell that is about to read this script must not find a binary.
*-hook:* | *:hook | *:mcp) ;;
# Package managers that write a wrapper instead of a link expect a script to stay one.
*) if [ -L "$0" ] && [ -w "$here" ]; then step_aside 2>/dev/null; fi ;;
esac

program_for "$name"
case $name in
ak | "$program") exec "$here/$programs/$program" "$@" ;;
esac
# The other names each stand for a command, which the program tells by the name that it is given. sh cannot set that.
# shellcheck disable=SC2016
exec bash -c 'exec -a "$0" "$@"' "$name" "$here/$programs/$program" "$@"
