package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// equalLines requires two texts to have the same lines, once reduce has taken from each what may differ.
func equalLines(peer, ours string, reduce func(string) string) (string, error) {
	want, got := strings.Split(peer, "\n"), strings.Split(ours, "\n")
	if len(want) != len(got) || len(want) < 2 {
		return "", fmt.Errorf("the peer has %d lines, hotasm %d", len(want)-1, len(got)-1)
	}
	for i := range want {
		if reduce(want[i]) != reduce(got[i]) {
			return "", fmt.Errorf("line %d: the peer has %q, hotasm %q", i+1, want[i], got[i])
		}
	}
	return fmt.Sprintf("%d lines", len(want)-1), nil
}

var callChain = regexp.MustCompile(`(?m)(^\t.*\n)(?:\t.*\n)+`)

// sameSamples compares the output of script but for the text of instructions, which each disassembler spells its way,
// and the callers, which hotasm repairs.
func sameSamples(peer, ours string) (string, error) {
	innermost := func(text string) string { return callChain.ReplaceAllString(text, "$1") }
	return equalLines(innermost(peer), innermost(ours), func(line string) string {
		line, _, _ = strings.Cut(line, "\t\t")
		return line
	})
}

var frameWithNoLine = regexp.MustCompile(`(?m)^.*\n.*:[0?]$`)

// sameLines compares the output of addr2line -f. Where there is no line, each tool makes its own guess at names.
func sameLines(peer, ours string) (string, error) {
	known := func(text string) string { return frameWithNoLine.ReplaceAllString(text, "??\n??:0") }
	return equalLines(known(peer), known(ours), strings.TrimSpace)
}

var reportRow = regexp.MustCompile(`^ +[0-9.]+% +\d+ `)

// sameRows requires each row of perf report -n, but for those of bare addresses, which we sum by function, and of
// files with no line.
func sameRows(peer, ours string) (string, error) {
	got, n := map[string]bool{}, 0
	words := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	for line := range strings.Lines(ours) {
		got[words(line)] = true
	}
	for line := range strings.Lines(peer) {
		if !reportRow.MatchString(line) || strings.Contains(line, "] 0x") || strings.HasSuffix(words(line), ":0") {
			continue
		}
		if n++; !got[words(line)] {
			return "", fmt.Errorf("hotasm lacks the row %q", words(line))
		}
	}
	if n == 0 {
		return "", errors.New("perf listed no rows")
	}
	return fmt.Sprintf("%d rows", n), nil
}
