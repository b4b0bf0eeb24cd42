#!/bin/sh
# Prints the verdict of the first line of the file $1 whose pattern matches the job $2.
while read -r pattern passed score; do
  case $2 in $pattern) exec echo "{\"passed\": $passed, \"score\": $score}" ;; esac
done < "$1"
