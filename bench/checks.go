package main

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	headerLine      = regexp.MustCompile(`Source code & Disassembly of (\S+) for`)
	instructionLine = regexp.MustCompile(`^ +(\d+) +: +([0-9a-f]+):`)
)

// instructionCounts reads annotate --stdio -n.
func instructionCounts(listing string) map[string]int {
	counts, image := map[string]int{}, ""
	for line := range strings.Lines(listing) {
		if strings.HasPrefix(line, "       0 :") {
			continue
		}
		if m := instructionLine.FindStringSubmatch(line); m != nil {
			n, _ := strconv.Atoi(m[1])
			if strings.HasPrefix(m[2], "ffff") {
				image = "kernel" // perf calls the kernel and its modules alike kcore
			}
			counts[image+" "+m[2]] += n
		} else if m := headerLine.FindStringSubmatch(line); m != nil {
			if image = m[1]; strings.Contains(image, "vdso") {
				image = "vdso" // perf names it after a temporary file
			}
		}
	}
	return counts
}

// sameCounts requires every count that perf puts on an instruction. We list more: perf leaves out PLT stubs and
// stripped code.
func sameCounts(peer, ours string) (string, error) {
	want, got := instructionCounts(peer), instructionCounts(ours)
	for where, count := range want {
		if got[where] != count {
			return "", fmt.Errorf("%s: perf has %d samples, hotasm %d", where, count, got[where])
		}
	}
	if len(want) == 0 {
		return "", errors.New("perf listed no samples")
	}
	return fmt.Sprintf("%d counts; %d functions, %d lines", len(want), strings.Count(ours, "Source code &"), strings.Count(ours, "\n")), nil
}

var listedAddress = regexp.MustCompile(`^ +([0-9a-f]+):\s`)

// sameStarts requires nearly all of objdump's instructions. The rest is padding between functions.
func sameStarts(peer, ours string) (string, error) {
	starts := func(listing string) map[string]bool {
		set := map[string]bool{}
		for line := range strings.Lines(listing) {
			if m := listedAddress.FindStringSubmatch(line); m != nil {
				set[m[1]] = true
			}
		}
		return set
	}
	want, got, both := starts(peer), starts(ours), 0
	for addr := range want {
		if got[addr] {
			both++
		}
	}
	if both == 0 || both < len(want)*95/100 {
		return "", fmt.Errorf("only %d of objdump's %d instructions are listed", both, len(want))
	}
	return fmt.Sprintf("%d of %d instructions", both, len(want)), nil
}
