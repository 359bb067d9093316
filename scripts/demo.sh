#!/bin/sh
# Shows the four main jobs on the sample store, in a scratch home that is removed afterwards.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch" AGENT_KERNEL_HOME="$scratch/.agent-kernel" PATH="$checkout/bin:$PATH"
cp -R "$checkout/fixtures" "$scratch/fixtures"
cd "$scratch"

show() {
  printf '\n$ %s\n' "$1"
  sh -c "$1" </dev/null
}

show 'agent-kernel migrate json fixtures/store'
show 'agent-kernel context --query "transfers deadlock under load" --budget 400'
show 'echo "pq: deadlock detected (SQLSTATE 40P01)" | agent-kernel failure search'
show 'agent-kernel episode search "why was an order refunded twice?"'
