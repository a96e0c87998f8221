#!/usr/bin/env bash
# Builds the fuzz targets into $OUT, each with its dictionary and seeds, as OSS-Fuzz and ClusterFuzzLite
# expect. It takes $CC, $CFLAGS, $CXX, $CXXFLAGS, $LIB_FUZZING_ENGINE and $WORK from them.
# $CJSON_SOURCE may name a folder with cJSON.c, which is then instrumented and linked in too.
set -euo pipefail
: "${OUT:?must name the folder for the targets}" "${LIB_FUZZING_ENGINE:?must give the engine to link with}"
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${WORK:-$root}/build-oss-fuzz
mutator=OFF
if [[ ${FUZZING_ENGINE:-libfuzzer} == libfuzzer ]]; then
    mutator=ON
fi

# shellcheck disable=SC2016 # $ORIGIN is for the loader
cmake -S "$root" -B "$build" -DCMAKE_BUILD_TYPE=None -DRELAYCHECK_FUZZ=ON -DRELAYCHECK_FUZZ_LINK_CXX=ON \
    -DRELAYCHECK_FUZZ_ENGINE="$LIB_FUZZING_ENGINE" -DRELAYCHECK_FUZZ_MUTATOR=$mutator \
    -DRELAYCHECK_CJSON_SOURCE="${CJSON_SOURCE:-}" -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON \
    -DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags -DCMAKE_INSTALL_RPATH='$ORIGIN/lib'
cmake --build "$build" --parallel "$(nproc)" --target fuzz_targets fuzz_dictionary

mkdir -p "$OUT/lib"
OUT=$(cd "$OUT" && pwd)
while read -r name seeds; do
    cp "$build/fuzz/fuzz-$name" "$OUT/"
    "$build/fuzz/fuzz_dictionary" >"$OUT/fuzz-$name.dict"
    (cd "$root/corpus/fuzz/$seeds" && cmake -E tar cf "$OUT/fuzz-${name}_seed_corpus.zip" --format=zip -- *)
    # The machines that run the targets have none of our packages.
    ldd "$build/fuzz/fuzz-$name" | awk '/libcjson|libuv|libz\./ { print $3 }' | xargs -r cp -t "$OUT/lib"
done <"$build/fuzz/targets.txt"
