#!/bin/sh
# Runs each fuzz target of the packages named for $FUZZTIME, and fails at the end if any did.
failed=
for dir in $($GO list -tags sqlite_fts5 -f '{{.Dir}}' "$@"); do
	for target in $(cat "$dir"/*_test.go 2>/dev/null | sed -n 's/^func \(Fuzz[A-Za-z0-9]*\)(.*/\1/p'); do
		echo "== ${dir#"$PWD"/} $target"
		$GO test -tags sqlite_fts5 -run '^$' -fuzz "^$target\$" -fuzztime "$FUZZTIME" -fuzzminimizetime 5s -parallel "$FUZZWORKERS" "$dir" ||
			failed="$failed ${dir#"$PWD"/}:$target"
	done
done
[ -z "$failed" ] || { echo "failed:$failed" >&2; exit 1; }
