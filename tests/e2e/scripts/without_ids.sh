# shellcheck shell=bash
# Filters a CSV export. An id says where a span is stored, so it holds for one run only.
awk -F, -v OFS=, '{ $(NF - 2) = ""; gsub(/[0-9]+/, "id", $NF); print }'
