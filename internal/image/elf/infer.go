package elf

import (
	"debug/elf"
	"sort"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/bounds"
	"github.com/hotasm/hotasm/internal/image"
)

// Functions that nothing in the file delimits are inferred from the code. That is done for a tile at a time, so the
// work follows what is asked for. Tiles lie at fixed addresses and each decides alone which functions start in it,
// so the answers do not depend on the order of the questions.
const (
	tileSize = 8 << 10
	// tileMargin is how much is read on each side of a tile, for the jumps and calls that lead into it.
	tileMargin = 4 << 10
	// blockSize bounds a function: an aligned block of this size in which none starts is taken to start one.
	blockSize = 128 << 10
)

// bound is where a function starts, or the padding after one.
type bound struct {
	addr    disasm.Addr
	padding bool
}

// tile is what the code shows of the part of a gap that lies in one tile.
type tile struct {
	bounds    []bound
	firstInst disasm.Addr
}

type tileKey struct {
	gap  span
	addr disasm.Addr
}

var tileListings = sync.Pool{New: func() any { return new(disasm.Listing) }}

// infer returns the function around an address of a gap, or the padding.
func (b *binaryImage) infer(addr disasm.Addr, gap span) (sym image.Symbol, padding bool) {
	start, end := bound{addr: gap.start}, gap.end
	after := func(bounds []bound) int {
		return sort.Search(len(bounds), func(i int) bool { return bounds[i].addr > addr })
	}
	for at := addr &^ (tileSize - 1); ; at -= tileSize {
		bounds := b.bounds(tileKey{gap, at})
		if i := after(bounds); i > 0 {
			start = bounds[i-1]
			break
		}
		if at <= gap.start {
			break
		}
	}
	for at := addr &^ (tileSize - 1); ; at += tileSize {
		bounds := b.bounds(tileKey{gap, at})
		if i := after(bounds); i < len(bounds) {
			end = bounds[i].addr
			break
		}
		if gap.end-at <= tileSize {
			break
		}
	}
	return image.Symbol{Addr: start.addr, Size: uint64(end - start.addr)}, start.padding
}

// bounds returns those in a tile.
func (b *binaryImage) bounds(key tileKey) []bound {
	first := b.tile(key)
	if len(first.bounds) > 0 || key.addr%blockSize != 0 || key.addr <= key.gap.start || key.gap.end-key.addr < blockSize {
		return first.bounds
	}
	for at := disasm.Addr(tileSize); at < blockSize; at += tileSize {
		if len(b.tile(tileKey{key.gap, key.addr + at}).bounds) > 0 {
			return nil
		}
	}
	return []bound{{addr: first.firstInst}}
}

func (b *binaryImage) tile(key tileKey) tile {
	return b.tiles.Get(key, func() tile { return b.readTile(key) })
}

func (b *binaryImage) readTile(key tileKey) tile {
	own := span{max(key.addr, key.gap.start), key.addr + min(tileSize, key.gap.end-key.addr)}
	start := own.start - min(tileMargin, own.start-key.gap.start)
	end := own.end + min(tileMargin, key.gap.end-own.end)
	code := disasm.Code{Arch: b.file.Arch, Addr: start}
	code.Bytes, _ = b.file.Read(start, end) // Code reports the error
	if code.Arch.Machine == elf.EM_ARM {
		code.Marks = b.file.guessArmModes(start, code.Bytes)
	}
	l := tileListings.Get().(*disasm.Listing)
	defer tileListings.Put(l)
	l.Reset(code)

	t := tile{firstInst: own.start}
	if i, ok := l.Index(own.start); ok && l.Insts[i].Addr != own.start {
		t.firstInst = l.Insts[i].End()
	}
	add := func(addr disasm.Addr, padding bool) {
		if own.holds(addr) {
			t.bounds = append(t.bounds, bound{addr, padding})
		}
	}
	at := start
	for _, f := range bounds.Functions(l) {
		if f.Start > at {
			add(at, true)
		}
		add(f.Start, false)
		at = f.End
	}
	if len(code.Bytes) > 0 {
		add(at, true)
	}
	return t
}
