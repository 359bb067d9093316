#!/bin/sh
# Packs the programs in bin/ as dist/agent-kernel-VERSION-OS-ARCH.tar.gz and as npm packages, and lists them in SHA256SUMS.
set -eu
cd "$(dirname "$0")/.."
GO=${GO:-go} dist=${DIST:-dist}
version=$(bin/agent-kernel --version)
name=agent-kernel-$(echo "${version#v}" | tr / -)-$("$GO" env GOOS)-$("$GO" env GOARCH)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
top=$scratch/$name
umask 022

# licences TITLE FOLDER
licences() {
  files=$(find "$2/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -name PATENTS \) | sort)
  [ -n "$files" ] || { echo "dist.sh: $1 has no licence file in $2" >&2; exit 1; }
  printf '\n\n======== %s ========\n\n' "$1"
  echo "$files" | while IFS= read -r file; do cat "$file"; done
}

# pack FILE PARENT FOLDER leaves out who owns the files, and the attributes that macOS keeps with them.
pack() {
  case $(tar --version) in
  *GNU*) tar --numeric-owner --owner=0 --group=0 -czf "$1" -C "$2" "$3" ;;
  *) COPYFILE_DISABLE=1 tar --numeric-owner --uid 0 --gid 0 --no-xattrs -czf "$1" -C "$2" "$3" ;;
  esac
  echo "$1"
}

sh scripts/install.sh "$top" >/dev/null
install -m 755 scripts/install.sh "$top"
mkdir "$top/share/powershell" "$top/plugin"
bin/agent-kernel completion powershell >"$top/share/powershell/agent-kernel.ps1"
cp -R README.md LICENSE docs fixtures "$top"
cp -R plugin/.claude-plugin plugin/hooks plugin/skills "$top/plugin"

# The programs themselves say which modules are linked in.
"$GO" version -m bin/agent-kernel bin/agent-kernel-hook | awk '$1 == "dep" { print $2 }' | sort -u >"$scratch/modules"
xargs "$GO" list -m -f '{{.Path}} {{.Version}} {{.Dir}}' <"$scratch/modules" >"$scratch/folders"
{
  cat scripts/notices.txt
  # Debian keeps the licence out of GOROOT. The Go project's modules carry the same text.
  go_folder=$("$GO" env GOROOT)
  [ -f "$go_folder/LICENSE" ] || go_folder=$("$GO" list -m -f '{{.Dir}}' golang.org/x/sys)
  licences "The Go runtime and standard library, $("$GO" env GOVERSION)" "$go_folder"
  while read -r module release folder; do licences "$module $release" "$folder"; done <"$scratch/folders"
} >"$top/THIRD-PARTY-LICENSES"

mkdir -p "$dist"
pack "$dist/$name.tar.gz" "$scratch" "$name"
GO=$GO sh scripts/npm-packages.sh "$top" "$scratch/npm"
for package in "$scratch"/npm/*; do pack "$dist/${package##*/}.tgz" "$package" package; done

cd "$dist"
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz *.tgz; else shasum -a 256 -- *.tar.gz *.tgz; fi >SHA256SUMS
