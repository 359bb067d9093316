#!/bin/sh
# Installs the last commit as a user would, from a clone and from the archive. With the sources gone, it runs the four
# main jobs and a hook in an empty home, and then uninstalls.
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

# shellcheck disable=SC2016 # The lines are expanded by the shell that runs them.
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
  expect 'permissionDecision' 'echo "{\"cwd\":\"$PWD\",\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"git push --force origin main\"}}" |
    agent-kernel-hook PreToolUse --host claude'
  expect 'remember' 'bash -c ". ~/.local/share/bash-completion/completions/ak; COMP_WORDS=(ak reme) COMP_CWORD=1; _agent_kernel; echo \$COMPREPLY"'
  expect 'agent-kernel failure search' 'groff -man -Tascii -P-cbou ~/.local/share/man/man1/ak.1'
  [ -z "$library" ] || try_meaning
}

try_meaning() {
  cmp "$library" "$home/.local/lib/agent-kernel/${library##*/}" || fail "$home did not get the library"
  [ -s "$home/.local/lib/agent-kernel/ONNXRUNTIME-LICENSE" ] || fail "$home did not get the library's licence"
  [ -d model ] || return 0
  expect 'is on' 'ak semantic enable --model ../../model'
  expect '/.local/lib/agent-kernel/' 'cat ~/.agent-kernel/cache/runtime-that-works'
  expect '' 'ak remember "Wrap outbound HTTP calls in exponential backoff."'
  expect 'exponential backoff' 'ak memory search "retrying network requests"'
}

git clone -q "file://$checkout" clone
cp -R clone/fixtures/store store

# Nothing is downloaded here: the clone gets the library and the model if this checkout has them.
library=
for file in "$checkout"/bin/libonnxruntime.*; do [ ! -f "$file" ] || library=$file; done
model=$checkout/.tools/model-home/models/all-MiniLM-L6-v2
if [ -n "$library" ]; then
  mkdir clone/bin
  cp "$library" "$checkout/bin/ONNXRUNTIME-LICENSE" clone/bin
fi
if [ -n "$library" ] && [ -d "$model" ]; then
  cp -R "$model" model
else
  echo "SKIPPED: search by meaning, which needs \`make model\`."
fi

mkdir -p 'from clone/.local/bin' 'from archive'
echo mine >'from clone/.local/bin/other'
${MAKE:-make} -s -C clone install PREFIX="$scratch/from clone/.local"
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

for home in "$scratch/from clone" "$scratch/from archive"; do try_installed; done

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
echo "Both ways of installing $version work."
