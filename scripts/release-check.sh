#!/bin/sh
# Installs the last commit as a user would: from a clone, from the archive and from the npm packages. With the sources
# gone, it runs the four main jobs, two hooks and a search by meaning in an empty home, and then uninstalls.
# shellcheck disable=SC2016 # The lines given to expect are expanded by the shell that runs them.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "release-check: $*" >&2
  exit 1
}

# expect TEXT COMMAND runs a shell line in a project of the user whose home is $home.
expect() {
  output=$(cd "$home/project" && env -i HOME="$home" PATH="$home/.local/bin:/usr/bin:/bin" sh -ec "$2" 2>&1 </dev/null) ||
    fail "$2 failed in $home: $output"
  case $output in *"$1"*) ;; *) fail "$2 did not print \"$1\" in $home: $output" ;; esac
}

force_push='echo "{\"cwd\":\"$PWD\",\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"git push --force origin main\"}}"'

try_installed() {
  mkdir "$home/project"
  expect '' 'git init -q'
  expect "$version" 'ak --version'
  expect "$version" 'agent-kernel-hook --version'
  expect '' 'ak migrate json ../../store'
  expect 'integer minor units' 'ak context --query "money and prices" --budget 400'
  expect '' 'echo "Error: connect ECONNREFUSED redis:6379" | ak failure capture --command "make test" --fix "Start Redis first."'
  expect 'Start Redis first.' 'echo "Error: connect ECONNREFUSED redis:6379" | agent-kernel-failure search'
  expect 'episode_' 'ak episode search "why were expired coupons accepted?"'
  expect 'integer minor units' 'echo "{\"session_id\":\"s\",\"cwd\":\"$PWD\"}" | agent-kernel-hook SessionStart --host claude'
  expect 'permissionDecision' "$force_push | agent-kernel-hook PreToolUse --host claude"
  try_meaning
}

try_shell_files() {
  expect 'remember' 'bash -c ". ~/.local/share/bash-completion/completions/ak; COMP_WORDS=(ak reme) COMP_CWORD=1; _agent_kernel; echo \$COMPREPLY"'
  # macOS has mandoc in place of groff, and it makes bold letters by striking them twice.
  expect 'agent-kernel failure search' 'page=~/.local/share/man/man1/ak.1
    groff -man -Tascii -P-cbou "$page" || mandoc -Tascii "$page" | col -bx'
}

try_meaning() {
  expect 'is on' 'ak semantic enable --model ../../model'
  library=$(sed -n '1s/ [0-9]* [0-9]*$//p' "$home/.agent-kernel/cache/runtime-that-works")
  case $library in
  */"${home##*/}"/*/lib/agent-kernel/*) ;;
  *) fail "$home used $library, which was not installed with it" ;;
  esac
  [ -s "${library%/*}/ONNXRUNTIME-LICENSE" ] || fail "$home did not get the library's licence"

  expect '' 'ak remember "Wrap outbound HTTP calls in exponential backoff."'
  expect 'exponential backoff' 'ak memory search "retrying network requests"'
}

git clone -q "file://$checkout" clone
cp -R clone/fixtures/store store

# Nothing is downloaded here: the library and the model are this checkout's.
mkdir clone/.tools
ln -s "$checkout"/.tools/onnxruntime-* clone/.tools
cp -RL "$checkout/.tools/model-home/models/all-MiniLM-L6-v2" model

mkdir -p 'from clone/.local/bin' 'from archive'
echo mine >'from clone/.local/bin/other'
${MAKE:-make} -s -C clone runtime install PREFIX="$scratch/from clone/.local"
${MAKE:-make} -s -C clone dist DIST="$scratch/download"
version=$(git -C clone describe --tags --always)
mv clone moved

cd download
if command -v sha256sum >/dev/null; then sha256sum -c SHA256SUMS; else shasum -a 256 -c SHA256SUMS; fi
tar -xzf ./*.tar.gz
grep -q '^======== github.com/mattn/go-sqlite3 ' ./*/THIRD-PARTY-LICENSES || fail 'the archive lacks the licences'
[ -x "$(echo ./*/install.sh)" ] || fail 'the archive has no installer'
sh ./*/install.sh "$scratch/from archive/.local"
cd ..
mv download unpacked

for home in "$scratch/from clone" "$scratch/from archive"; do
  try_installed
  try_shell_files
done
# shellcheck source=scripts/release-check-npm.sh
. "$checkout/scripts/release-check-npm.sh"

${MAKE:-make} -s -C moved uninstall PREFIX="$scratch/from clone/.local"
sh unpacked/*/install.sh --uninstall "$scratch/from archive/.local"
left=$(find from*/.local ! -type d)
[ "$left" = 'from clone/.local/bin/other' ] || fail "after uninstalling, these are left: $left"
[ -z "$(find from*/.local -path '*/lib/agent-kernel')" ] || fail "after uninstalling, the library's folder is left"

mkdir -p taken/bin
echo mine >taken/bin/ak
sh unpacked/*/install.sh taken >/dev/null 2>&1
sh unpacked/*/install.sh --uninstall taken >/dev/null
[ "$(cat taken/bin/ak)" = mine ] || fail "another program named ak was replaced"
echo "All three ways of installing $version work."
