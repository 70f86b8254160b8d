package image

import "slices"

// JoinLabels makes one function of assembly code that has no sizes and that its local labels cut into pieces. For
// each run of a sizeless function and the local labels after it, inner tells which are within the one before. Call it
// before first use.
func (t *Table) JoinLabels(inner func(run []Symbol) []bool) {
	var run []int
	join := func() {
		if len(run) < 2 {
			return
		}
		symbols := make([]Symbol, len(run))
		for n, i := range run {
			symbols[n] = Symbol{t.names(i)[0], t.entries[i].Addr, uint64(t.entries[i].Size)}
		}
		head := run[0]
		for n, isInner := range inner(symbols) {
			e := &t.entries[run[n]]
			if !isInner || n == 0 {
				head = run[n]
				continue
			}
			t.entries[head].Size = ClampSize(uint64(t.entries[head].Size) + uint64(e.Size))
			e.Size, e.outer = 0, int32(head)
		}
	}
	var aliases []Entry
	for first := 0; first < len(t.entries); first += len(aliases) {
		aliases = t.aliases(first)
		lead := &aliases[0]
		sizeless := lead.Size > 0 && lead.Kind >= Label && !slices.ContainsFunc(aliases, func(e Entry) bool { return e.rank&rankSized != 0 })
		local := sizeless && lead.Kind == Label && !slices.ContainsFunc(aliases, func(e Entry) bool { return e.Kind == Boundary || e.Binding != Local })
		if !local {
			join()
			run = run[:0]
		}
		if sizeless {
			run = append(run, first)
		}
	}
	join()
}
