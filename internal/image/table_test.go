package image

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/testenv"
)

type listed struct {
	name string
	Entry
}

func tableOf(symbols ...listed) *Table {
	var entries []Entry
	for i, s := range symbols {
		s.Name = NameRef(i)
		entries = append(entries, s.Entry)
	}
	return NewTable(entries, func(i NameRef) string { return symbols[i].name })
}

func TestAliasPreference(t *testing.T) {
	// Each beats those after it by one rule, and would lose by the later rules.
	order := []listed{
		{"a_longer_name", Entry{Size: 8, Kind: Func, Binding: Global}},
		{"short", Entry{Size: 8, Kind: Func, Binding: Global}},
		{"__underscored_and_long", Entry{Size: 8, Kind: Func, Binding: Global}},
		{"local_with_a_very_long_name", Entry{Size: 8, Kind: Func, Binding: Local}},
		{"weak_with_an_even_longer_name", Entry{Size: 8, Kind: Func, Binding: Weak}},
		{"untyped", Entry{Size: 8, Kind: Label, Binding: Global}},
		{"sizeless", Entry{Kind: Func, Binding: Global}},
		{"variable", Entry{Size: 8, Kind: Variable, Binding: Global}},
	}
	for i := range len(order) - 1 {
		rest := slices.Clone(order[i:])
		for range 2 {
			slices.Reverse(rest)
			table := tableOf(rest...)
			got, _ := table.Function(4)
			if got.Name != order[i].name || len(table.Aliases(got)) != len(rest)-1 {
				t.Errorf("got %v with aliases %v, want %s", got, table.Aliases(got), order[i].name)
			}
		}
	}
}

func TestExtents(t *testing.T) {
	table := tableOf(
		listed{"sizeless", Entry{Addr: 0x10, Kind: Label}},
		listed{"outer", Entry{Addr: 0x20, Size: 0x40, Kind: Func}},
		listed{"label", Entry{Addr: 0x28, Kind: Label}},
		listed{"inner", Entry{Addr: 0x30, Size: 8, Kind: Func}},
		listed{"table", Entry{Addr: 0x40, Size: 8, Kind: Variable}},
		listed{"_init", Entry{Addr: 0x70, Kind: Func}},
		listed{"", Entry{Addr: 0x78, Kind: Boundary}},
		listed{"last", Entry{Addr: 0x100, Kind: Func}},
	)
	for addr, want := range map[disasm.Addr]string{
		0x0f: "", 0x1f: "sizeless", 0x2c: "outer", 0x30: "inner", 0x38: "outer", 0x44: "outer", 0x5f: "outer",
		0x60: "", 0x77: "_init", 0x78: "", 0x200: "last", 1 << 40: "",
	} {
		if got, ok := table.Function(addr); got.Name != want || ok != (want != "") {
			t.Errorf("Function(%#x) = %v, want %q", addr, got, want)
		}
	}
	if got, _ := table.Symbol(0x44); got.Name != "table" {
		t.Errorf("Symbol(0x44) = %v", got)
	}
	if from, to := table.Gap(0x64, 0, 1<<20); from != 0x60 || to != 0x70 {
		t.Errorf("Gap(0x64) = %#x, %#x", from, to)
	}
}

func TestChainOfOverlapsIsNotNesting(t *testing.T) {
	var chain []Symbol
	for i := range 10 * maxNesting {
		chain = append(chain, Symbol{strconv.Itoa(i), disasm.Addr(4 * i), 6})
	}
	if got := TableOf(chain...).Functions(); !slices.Equal(got, chain) {
		t.Errorf("sizes were changed: %v", got)
	}
}

func TestTableAgreesWithLinearSearch(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		// Clusters far apart, as in a kernel, crowd the buckets.
		address := rapid.Custom(func(t *rapid.T) disasm.Addr {
			base := rapid.SampledFrom([]uint64{0, 1 << 32, 0xffffffff81000000}).Draw(t, "base")
			return disasm.Addr(base + rapid.Uint64Range(0, 4000).Draw(t, "offset"))
		})
		var all []Symbol
		for i, addr := range rapid.SliceOfNDistinct(address, 150, 300, rapid.ID).Draw(t, "starts") {
			all = append(all, Symbol{strconv.Itoa(i), addr, rapid.Uint64Range(1, 24).Draw(t, "size")})
		}
		table := TableOf(all...)
		for _, addr := range rapid.SliceOfN(address, 50, 50).Draw(t, "probes") {
			var want Symbol
			from, to := disasm.Addr(0), ^disasm.Addr(0)
			for _, s := range all {
				switch {
				case s.Addr > addr:
					to = min(to, s.Addr)
				case s.End() <= addr:
					from = max(from, s.End())
				case s.Addr >= want.Addr:
					want = s
				}
			}
			got, ok := table.Function(addr)
			if got != want {
				t.Fatalf("Function(%#x) = %v, want %v", addr, got, want)
			}
			if a, b := table.Gap(addr, 0, ^disasm.Addr(0)); !ok && (a != from || b != to) {
				t.Fatalf("Gap(%#x) = [%#x, %#x), want [%#x, %#x)", addr, a, b, from, to)
			}
		}
	})
}

func BenchmarkNewTable(b *testing.B) {
	entries := make([]Entry, 100_000)
	for b.Loop() {
		for i := range entries {
			entries[i] = Entry{Addr: disasm.Addr(i * 7919 % len(entries) * 200), Size: 100, Kind: Func}
		}
		NewTable(entries, func(i NameRef) string { return fmt.Sprint(i) })
	}
}
