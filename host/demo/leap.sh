#!/bin/sh
# Prints how many days February has in the given year.
year=$1

if [ $((year % 4)) -eq 0 ]; then
  echo 29
else
  echo 28
fi
