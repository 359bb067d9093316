#!/bin/sh
# Builds and vets everything, tests included, for other systems, with zig as the C compiler. Nothing is run.
# Usage: cross.sh GOOS/GOARCH...
set -eu
cd "$(dirname "$0")/.."
GO=${GO:-go} ZIG=${ZIG:-zig}
command -v "$ZIG" >/dev/null || { echo "zig was not found: put it on PATH or name it in ZIG; see docs/install.md" >&2; exit 1; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Go links to three libraries that only Apple's SDK describes. Its own source names the symbols that it takes from each.
describe_library() { # FILE INSTALL-NAME GO-PACKAGE
  mkdir -p "$(dirname "$scratch/$1")"
  symbols=$(sed -n "s|^//go:cgo_import_dynamic [^ ]* \([^ ]*\) \"$2\".*|_\1|p" "$("$GO" env GOROOT)/src/$3"/*.go | sort -u | paste -sd, -)
  cat >"$scratch/$1" <<END
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos, x86_64-macos ]
install-name: '$2'
exports:
  - targets: [ arm64-macos, x86_64-macos ]
    symbols: [ $symbols ]
...
END
}

for platform; do
  os=${platform%/*} arch=${platform#*/} link='-s -w'
  case $platform in
  darwin/arm64) target=aarch64-macos ;;
  darwin/amd64) target=x86_64-macos ;;
  windows/amd64) target=x86_64-windows-gnu ;;
  *) echo "$platform is none of darwin/arm64, darwin/amd64 and windows/amd64" >&2; exit 1 ;;
  esac
  if [ "$os" = darwin ]; then
    describe_library libresolv.tbd /usr/lib/libresolv.9.dylib internal/syscall/unix
    for name in CoreFoundation Security; do
      describe_library "$name.framework/$name.tbd" "/System/Library/Frameworks/$name.framework/Versions/A/$name" crypto/x509/internal/macos
    done
    link="$link -extldflags '-L$scratch -F$scratch'"
  fi
  echo "== $platform"
  # The C code is not optimised, which takes a fraction of the time. These programs are a check, not a release.
  export CGO_ENABLED=1 GOOS="$os" GOARCH="$arch" CC="$ZIG cc -target $target" CXX="$ZIG c++ -target $target" \
    CGO_CFLAGS='-O0 -g0 -fno-sanitize=undefined' CGO_CXXFLAGS='-O0 -g0 -fno-sanitize=undefined'
  "$GO" build -tags sqlite_fts5 -ldflags "$link" -o "bin/$os-$arch/" ./cmd/...
  "$GO" vet -tags sqlite_fts5 ./...
done
