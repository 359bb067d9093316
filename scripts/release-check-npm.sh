# shellcheck shell=sh disable=SC2016,SC2154
# The part of release-check.sh that tries the npm packages in unpacked/. It uses that script's functions and variables.

# run_npm has an empty cache and no network, so all that it installs comes from the files named.
run_npm() {
  HOME=$home npm --offline --cache "$scratch/npm-cache" --no-audit --no-fund --no-update-notifier --loglevel error "$@" >/dev/null
}

# new_npm_home NAME makes a home in which Claude Code seems installed, and `node` only records that it was started.
new_npm_home() {
  home=$scratch/$1
  mkdir -p "$home/.local/bin" "$home/.claude"
  printf '#!/bin/sh\ntouch "%s/node-started"\nexit 1\n' "$scratch" >"$home/.local/bin/node"
  chmod +x "$home/.local/bin/node"
}

is_script() { [ "$(head -c 2 "$1")" = '#!' ]; }

# try_connected runs the hook, the MCP server and the git hook as they were written into the settings.
try_connected() {
  node -p 'require(process.argv[1]).hooks.PreToolUse[0].hooks[0].command' "$home/.claude/settings.json" >"$home/hook.sh"
  expect 'permissionDecision' "$force_push | sh ~/hook.sh"

  node -p 'const [server] = Object.values(require(process.argv[1]).mcpServers);
    [server.command, ...server.args].map(word => JSON.stringify(word)).join(" ")' "$home/.claude.json" >"$home/server.sh"
  expect 'serverInfo' '{ cat ../../initialize.json; sleep 1; } | sh ~/server.sh'

  expect 'secret.txt' 'echo "token = ghp_$(echo aB3dE6gH9jK2mN5pQ8 | sed s/.*/\&\&/)" >secret.txt; git add secret.txt
    ! git -c user.name=Test -c user.email=test@example.com commit -m secret'

  [ ! -e node-started ] || fail "Node was started in $home"
}

try_npm_global() {
  new_npm_home 'from npm'
  run_npm install --global --prefix "$home/.local" "$scratch"/unpacked/*.tgz
  try_installed
  for name in ak agent-kernel agent-kernel-hook; do
    ! is_script "$home/.local/bin/$name" || fail "after its first run, $name is still a script"
  done
  expect '' 'ak init --enforce && ak git-hook install'
  try_connected

  # An upgrade brings the launcher back, and what was connected has to work through it.
  run_npm uninstall --global --prefix "$home/.local" agent-kernel
  run_npm install --global --prefix "$home/.local" "$scratch"/unpacked/*.tgz
  is_script "$home/.local/bin/agent-kernel-hook" || fail 'installing again did not replace the package'
  try_connected

  for package in "$home"/.local/lib/node_modules/*; do
    run_npm uninstall --global --prefix "$home/.local" "${package##*/}"
  done
  rm "$home/.local/bin/node"
}

try_npm_local() {
  new_npm_home 'in a project'
  mkdir "$home/project"
  run_npm install --prefix "$home/project" "$scratch"/unpacked/*.tgz
  expect '' 'git init -q; PATH=$PWD/node_modules/.bin:$PATH; ak init --enforce && ak git-hook install'
  try_connected
  expect 'agent-kernel failure' 'node_modules/.bin/agent-kernel-failure --help'

  printf '#!/bin/sh\necho FreeBSD amd64\n' >"$home/.local/bin/uname"
  chmod +x "$home/.local/bin/uname"
  expect 'no npm package for FreeBSD amd64' '! node_modules/.bin/ak'
  rm "$home/.local/bin/uname"
  expect 'holds the program, is missing' 'rm -r node_modules/agent-kernel-*; ! node_modules/.bin/ak'
}

for package in unpacked/*.tgz; do
  ! tar -xzOf "$package" package/package.json | grep -q '"scripts"' || fail "$package has scripts"
done
echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"check","version":"1"}}}' >initialize.json
try_npm_global
try_npm_local
