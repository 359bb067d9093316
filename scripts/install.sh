#!/bin/sh
# Installs the programs in bin/ under a prefix, with their links, completions and man page, or removes them again.
# It serves `make install` from scripts/, and a release archive from its top folder.
set -eu

# The npm tool's helper programs, installed as links named agent-kernel-NAME.
helpers='agent-propose agent-write architecture architecture-hook claude-context-hook context daemon failure failure-hook mode runtime-doctor safe-git-hook safe-link search session'

usage() {
  echo "Usage: $0 [--uninstall] PREFIX"
  echo "For example: $0 ~/.local"
}
fail() {
  echo "install.sh: $*" >&2
  exit 1
}

action=install
case ${1-} in
-h | --help) usage && exit ;;
--uninstall) action=uninstall && shift ;;
esac
# shellcheck disable=SC2088 # zsh and sh pass on the tilde of `make install PREFIX=~/.local` as it is.
case $#:${1-} in
1:'~' | 1:'~/'*) prefix=$HOME${1#?} ;;
1:[!-]*) prefix=$1 ;;
*) usage >&2 && exit 1 ;;
esac
built=$(dirname "$0")/bin
[ -d "$built" ] || built=$(dirname "$0")/../bin
# A build leaves the man page beside the programs, and an archive has it in its place.
man_page=$built/agent-kernel.1
[ -f "$man_page" ] || man_page=$built/../share/man/man1/agent-kernel.1

# Links that lead elsewhere are another program's. The npm tool's have this name in them too, and are taken over.
is_taken() {
  { [ -e "$prefix/$1" ] || [ -L "$prefix/$1" ]; } || return 1
  case $(readlink "$prefix/$1") in *agent-kernel*) return 1 ;; esac
}

# install_file PATH MODE COMMAND... saves what the command prints. The rename spares a program that is running.
install_file() {
  file=$prefix/$1 mode=$2
  shift 2
  mkdir -p "$(dirname "$file")"
  if ! { "$@" >"$file.new" && chmod "$mode" "$file.new" && mv -f "$file.new" "$file"; }; then
    rm -f "$file.new"
    fail "could not write $file"
  fi
}
uninstall_file() { rm -f "$prefix/$1"; }

# install_link PATH TARGET
install_link() {
  if is_taken "$1"; then
    echo "Left $prefix/$1 alone: it is not Agent Kernel's." >&2
  else
    ln -sf "$2" "$prefix/$1"
  fi
}
uninstall_link() { [ "$(readlink "$prefix/$1")" != "$2" ] || rm -f "$prefix/$1"; }

if [ $action = install ]; then
  umask 022
  version=$("$built/agent-kernel" --version) || fail "$built/agent-kernel does not run here: build it with \`make build\`"
  { mkdir -p "$prefix/bin" && [ -w "$prefix/bin" ]; } || fail "$prefix/bin cannot be written: use sudo, or another prefix such as ~/.local"
fi

${action}_file bin/agent-kernel 755 cat "$built/agent-kernel"
${action}_file bin/agent-kernel-hook 755 cat "$built/agent-kernel-hook"
for name in libonnxruntime.so libonnxruntime.dylib ONNXRUNTIME-LICENSE; do
  # As with the man page, a build leaves these beside the programs.
  source=$built/$name
  [ -f "$source" ] || source=$built/../lib/agent-kernel/$name
  if [ -f "$source" ] || [ $action = uninstall ]; then ${action}_file "lib/agent-kernel/$name" 644 cat "$source"; fi
done
${action}_file share/man/man1/agent-kernel.1 644 cat "$man_page"
${action}_file share/bash-completion/completions/agent-kernel 644 "$built/agent-kernel" completion bash
${action}_file share/zsh/site-functions/_agent-kernel 644 "$built/agent-kernel" completion zsh
${action}_file share/fish/vendor_completions.d/agent-kernel.fish 644 "$built/agent-kernel" completion fish
for name in $helpers; do
  ${action}_link "bin/agent-kernel-$name" agent-kernel
done
${action}_link bin/ak agent-kernel
if [ $action = uninstall ] || ! is_taken bin/ak; then
  ${action}_link share/man/man1/ak.1 agent-kernel.1
  ${action}_link share/bash-completion/completions/ak agent-kernel
  ${action}_link share/fish/vendor_completions.d/ak.fish agent-kernel.fish
fi

if [ $action = uninstall ]; then
  rmdir "$prefix/lib/agent-kernel" 2>/dev/null || true
  echo "Removed Agent Kernel from $prefix. Your store was kept."
else
  echo "Installed Agent Kernel $version in $prefix."
  case :$PATH: in
  *:"$prefix/bin":*) ;;
  *) echo "Add $prefix/bin to your PATH." ;;
  esac
fi
