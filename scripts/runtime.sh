#!/bin/sh
# Puts ONNX Runtime, which runs the model for search by meaning, and its licence in bin/.
# Its makers publish the library for every platform inside their Python package, so pip fetches it and checks its hash.
set -eu
cd "$(dirname "$0")/.."
GO=${GO:-go} PYTHON=${PYTHON:-python3}

# This version holds no networking code on Linux and macOS. Later ones report on their use unless told not to.
version=1.23.2
platform=$("$GO" env GOOS)/$("$GO" env GOARCH)
case $platform in
linux/amd64) wheel=manylinux_2_28_x86_64 hash=0f9b4ae77f8e3c9bee50c27bc1beede83f786fe1d52e99ac85aa8d65a01e9b77 ;;
linux/arm64) wheel=manylinux_2_28_aarch64 hash=76ff670550dc23e58ea9bc53b5149b99a44e63b34b524f7b8547469aaa0dcb8c ;;
darwin/amd64) wheel=macosx_13_0_x86_64 hash=218295a8acae83905f6f1aed8cacb8e3eb3bd7513a13fe4ba3b2664a19fc4a6b ;;
darwin/arm64) wheel=macosx_13_0_arm64 hash=b8f029a6b98d3cf5be564d52802bb50a8489ab73409fa9db0bf583eabb7c2321 ;;
windows/amd64) wheel=win_amd64 hash=25de5214923ce941a3523739d34a520aac30f21e631de53bba9174dc9c004435 ;;
*) echo "runtime.sh: no ONNX Runtime is pinned for $platform: install your system's package" >&2 && exit 1 ;;
esac
case $platform in
linux/*) packed=libonnxruntime.so.$version library=libonnxruntime.so ;;
darwin/*) packed=libonnxruntime.$version.dylib library=libonnxruntime.dylib ;;
*) packed=onnxruntime.dll library=onnxruntime.dll ;;
esac

unpacked=.tools/onnxruntime-$version-$wheel
if [ ! -d "$unpacked" ]; then
  "$PYTHON" -m pip --version >/dev/null 2>&1 || { echo "runtime.sh: this needs python3 with pip" >&2 && exit 1; }
  rm -rf "$unpacked.new"
  mkdir -p "$unpacked.new"
  echo "onnxruntime==$version --hash=sha256:$hash" >"$unpacked.new/pinned.txt"
  "$PYTHON" -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: --python-version 3.12 \
    --platform "$wheel" --require-hashes --requirement "$unpacked.new/pinned.txt" --dest "$unpacked.new"
  "$PYTHON" -m zipfile --extract "$unpacked.new"/*.whl "$unpacked.new"
  mv "$unpacked.new" "$unpacked"
fi

# The rename spares a program that has the library open, and an unchanged one keeps its date and need not be tried again.
mkdir -p bin
if ! cmp -s "$unpacked/onnxruntime/capi/$packed" "bin/$library"; then
  cp "$unpacked/onnxruntime/capi/$packed" "bin/new-$library"
  mv "bin/new-$library" "bin/$library"
fi
cat "$unpacked/onnxruntime/LICENSE" "$unpacked/onnxruntime/ThirdPartyNotices.txt" >bin/ONNXRUNTIME-LICENSE
echo "ONNX Runtime $version is in bin/$library."
