#!/bin/sh
# Usage: npm-packages.sh RELEASE OUT
# Lays out the main npm package and this platform's as OUT/NAME-VERSION/package, from the unpacked archive RELEASE.
set -eu
release=$1 out=$2
templates=$(dirname "$0")/../npm
GO=${GO:-go}

os=$("$GO" env GOOS)
cpu=$("$GO" env GOARCH | sed 's/^amd64$/x64/')

# npm takes only versions such as 1.2.3 or 1.2.3-words. Any other becomes a prerelease of 0.0.0.
version=$("$release/bin/agent-kernel" --version)
version=${version#v}
number='(0|[1-9][0-9]*)'
if ! echo "$version" | grep -Eq "^$number\\.$number\\.$number(-[0-9A-Za-z.-]+)?\$"; then
  version=0.0.0-dev-$(echo "$version" | sed 's/[^0-9A-Za-z]/-/g')
fi

platform=$out/agent-kernel-$os-$cpu-$version/package
mkdir -p "$platform/bin"
cp "$release/bin/agent-kernel" "$release/bin/agent-kernel-hook" "$platform/bin"
cp -R "$release/lib" "$release/LICENSE" "$release/THIRD-PARTY-LICENSES" "$platform"
# Outside Linux, npm refuses a package that names a C library.
only_on_linux='/"libc"/d'
[ "$os" != linux ] || only_on_linux=
sed "s/@VERSION@/$version/; s/@OS@/$os/; s/@CPU@/$cpu/; $only_on_linux" "$templates/platform.json" >"$platform/package.json"

main=$out/agent-kernel-$version/package
mkdir -p "$main/bin" "$main/man"
cp "$release/README.md" "$release/LICENSE" "$main"
cp "$release/share/man/man1/agent-kernel.1" "$main/man"
commands=
for file in "$release"/bin/*; do
  name=${file##*/}
  install -m 755 "$templates/launcher.sh" "$main/bin/$name"
  commands="${commands:+$commands, }\"$name\": \"bin/$name\""
done
sed "s/@VERSION@/$version/; s|@COMMANDS@|$commands|" "$templates/main.json" >"$main/package.json"
