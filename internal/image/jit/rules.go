package jit

import (
	"bytes"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/unwind"
)

// ehFrame returns the .eh_frame in the body of an unwinding record. Its header comes after it.
func (d *Dump) ehFrame(body []byte) []byte {
	const fixed = 24 // the sizes of the whole, of the header, and of what is mapped
	if len(body) < fixed {
		return nil
	}
	size := d.order.Uint64(body)
	headerSize := d.order.Uint64(body[8:])
	data := body[fixed:]
	if size > uint64(len(data)) || headerSize > size {
		return nil
	}
	return data[:size-headerSize]
}

// rules returns the code's [unwind.Rules], or nil.
func (c *Code) rules() unwind.Rules {
	if len(c.ehFrame) == 0 {
		return nil
	}
	return rules(sync.OnceValue(c.readRules))
}

func (c *Code) readRules() *unwind.CFI {
	var section unwind.Section
	mapped.Try(func() { section.Data = bytes.Clone(c.ehFrame) })
	// Its addresses are relative to itself, and compilers differ on how far past the code they take it to be.
	table := unwind.EhFrame(c.dump.Arch, unwind.Section{Data: section.Data, Addr: disasm.Addr(c.Addr)})
	if table.Len() == 0 {
		return table
	}
	section.Addr = 2*disasm.Addr(c.Addr) - table.Start(0)
	return unwind.EhFrame(c.dump.Arch, section)
}

type rules func() *unwind.CFI

func (r rules) Rule(addr disasm.Addr) (unwind.Rule, bool) { return r().Rule(addr) }
