#!/bin/sh
# The emulator's stand-in for npu-smi, for scripts that ask it which chip to build for. Nothing is measured.

soc=${ASCEND_EMULATOR_CHIP%% *}
if [ -z "$soc" ]; then
  echo "This is the emulator's npu-smi, and no chip is set. Run it under: orchestrate exec --arch CHIP" >&2
  exit 3
fi
product="Emulator, not an NPU"
# The 910B has a type and a name. Later chips have a family's name and a number.
case $soc in
  *_*) name=${soc%%_*} number=${soc#*_} ;;
  *) name=${soc#Ascend} number= ;;
esac

field() { printf '\t%-31s: %s\n' "$1" "$2"; }
row() { printf '| %-26s| %-14s| %-51s|\n' "$1" "$2" "$3"; }
rule() { echo '+===========================+===============+====================================================+'; }

overview() {
  rule
  printf '| %-95s|\n' "npu-smi 0.0.0    Version: 0.0.0    $product"
  rule
  row 'NPU   Name' Health 'Power(W)    Temp(C)           Hugepages-Usage(page)'
  row Chip Bus-Id 'AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)'
  rule
  set -- $ASCEND_EMULATOR_MEMORIES
  row "0     $name" OK 'NA          NA                0    / 0'
  row 0 NA "NA          0    / 0          0    / $((${2:-0} / 1048576))"
  rule
  row 'NPU     Chip' 'Process id' 'Process name             | Process memory(MB)'
  rule
  printf '| %-95s|\n' 'No running processes found in NPU 0'
  rule
}

board() {
  field 'NPU ID' 0
  field 'Product Name' "$product"
  # Only the 950 names its chip without being asked for one.
  case $chip$soc in 0* | Ascend950*) ;; *) field 'Chip Count' 1 && return ;; esac
  field 'Chip ID' 0
  if [ -n "$number" ]; then field 'NPU Name' "$number"; else field 'Chip Type' Ascend; fi
  field 'Chip Name' "$name"
}

lacks() {
  echo "The emulator's npu-smi lacks this query. It has: info, info -l, info -m, info -t board, info -t health" >&2
  exit 3
}

case $1 in
  -v) echo "npu-smi version: 0.0.0 ($product)" && exit ;;
  info) shift ;;
  *) lacks ;;
esac
query=overview chip=
while getopts :lmt:i:c: option; do
  case $option in
    l | m) query=$option ;;
    t) query=$OPTARG ;;
    i | c)
      [ "$OPTARG" = 0 ] || { echo "The emulator has one device, 0, with one chip, 0." >&2 && exit 1; }
      [ "$option" = i ] || chip=0
      ;;
    *) lacks ;;
  esac
done
case $query in
  overview | board) $query ;;
  l) field 'Total Count' 1 && echo && field 'NPU ID' 0 && field 'Product Name' "$product" && field 'Chip Count' 1 ;;
  m)
    printf '\t%-31s%-31s%-31s%s\n' 'NPU ID' 'Chip ID' 'Chip Logic ID' 'Chip Name' 0 0 0 "Ascend ${name#Ascend}"
    echo "$product" >&2
    ;;
  health) field 'NPU ID' 0 && field 'Product Name' "$product" && field Health OK ;;
  *) lacks ;;
esac
