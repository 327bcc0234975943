#!/bin/sh
# reap PID LOG [FOLDER]: once standard input closes, stops the process and deletes its files.
trap '' INT
read -r _
kill "$1"
for _ in $(seq 40); do
    kill -0 "$1" || break
    sleep 0.5
done
shift
rm -rf "$@"
