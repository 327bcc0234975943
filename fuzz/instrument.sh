#!/bin/sh
# Cargo runs the compiler through this for Tacit's own crates, so that libFuzzer sees their
# branches. The libraries stay as the tests built them.
exec "$@" -C opt-level=1 -C lto=off -C debug-assertions -C overflow-checks \
  -C passes=sancov-module \
  -C llvm-args=-sanitizer-coverage-level=4 \
  -C llvm-args=-sanitizer-coverage-inline-8bit-counters \
  -C llvm-args=-sanitizer-coverage-pc-table \
  -C llvm-args=-sanitizer-coverage-trace-compares
