#!/bin/sh
failed=0

expect() {
  got=$(sh leap.sh "$1")
  if [ "$got" = "$2" ]; then
    echo "ok    February $1 has $2 days"
  else
    echo "FAIL  February $1 has $2 days, not $got"
    failed=1
  fi
}

expect 2023 28
expect 2024 29
expect 1900 28
expect 2000 29
exit "$failed"
