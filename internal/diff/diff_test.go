package diff

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestStem(t *testing.T) {
	for symbol, want := range map[string]string{
		"parse":                                   "parse",
		"parse.isra.0":                            "parse",
		"parse.constprop.12.isra.0.cold":          "parse",
		"parse.part.0":                            "parse",
		"parse.cold.1":                            "parse",
		"parse.lto_priv.3":                        "parse",
		"parse.llvm.16418292837465":               "parse",
		"_ZL5parsev.__uniq.2093847.llvm.77":       "_ZL5parsev",
		"_ZN5words4main17h0123456789abcdefE":      "_ZN5words4mainE",
		"_ZN1a1b17hfedcba9876543210E.llvm.123456": "_ZN1a1bE",
		"runtime.memmove.abi0":                    "runtime.memmove",
		"main.main.func1":                         "main.main.func1",
		"os.init.0":                               "os.init.0",
		"mime.part":                               "mime.part",
		".cold":                                   ".cold",
	} {
		if got := stem(symbol); got != want {
			t.Errorf("stem(%q) = %q, want %q", symbol, got, want)
		}
	}
}

func FuzzStem(f *testing.F) {
	f.Add("parse.constprop.12.isra.0.cold")
	f.Add("_ZN5words4main17h0123456789abcdefE")
	f.Fuzz(func(t *testing.T, symbol string) {
		if base, _ := cutClone(symbol); !strings.HasPrefix(symbol, base) || base == "" && symbol != "" {
			t.Errorf("%q is cut to %q", symbol, base)
		}
		if symbol != "" && stem(symbol+".isra.0") != stem(symbol) {
			t.Errorf("%q and its clone have different stems", symbol)
		}
	})
}

func scoreNumbers(a, b *int) int32 {
	if *a == *b {
		return int32(1 + *a%3)
	}
	return 0
}

// bestScore tries every alignment.
func bestScore(a, b []*int) int32 {
	if len(a) == 0 || len(b) == 0 {
		return 0
	}
	return max(bestScore(a[1:], b), bestScore(a, b[1:]), bestScore(a[1:], b[1:])+scoreNumbers(a[0], b[0]))
}

// mustAlign checks that an alignment has every item once and in order, and returns its score and its pairs.
func mustAlign(t *testing.T, before, after []*int) (score int32, paired int) {
	t.Helper()
	rest := [2][]*int{before, after}
	for _, p := range alignSequences(before, after, scoreNumbers) {
		for side, item := range []*int{p.before, p.after} {
			if item != nil && (len(rest[side]) == 0 || rest[side][0] != item) {
				t.Fatal("an item is repeated or out of order")
			} else if item != nil {
				rest[side] = rest[side][1:]
			}
		}
		if p.before != nil && p.after != nil {
			if score, paired = score+scoreNumbers(p.before, p.after), paired+1; *p.before != *p.after {
				t.Fatalf("%d is paired with %d", *p.before, *p.after)
			}
		}
	}
	if len(rest[0])+len(rest[1]) > 0 {
		t.Fatal("items are left out")
	}
	return score, paired
}

func TestAlignSequences(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	random := func(n, kinds int) (items []*int) {
		for range n {
			items = append(items, new(r.IntN(kinds)))
		}
		return items
	}
	for range 500 {
		before, after := random(r.IntN(7), 4), random(r.IntN(7), 4)
		if got, _ := mustAlign(t, before, after); got != bestScore(before, after) {
			t.Fatalf("the score is %d, but %d can be had", got, bestScore(before, after))
		}
	}

	long := random(20_000, 1<<30)
	if _, paired := mustAlign(t, long, append(random(150, 1), long...)); paired != len(long) {
		t.Errorf("after an insertion, %d of %d items are paired", paired, len(long))
	}
	mustAlign(t, random(300_000, 5), random(40, 5))
	mustAlign(t, random(40, 5), random(300_000, 5))
}
