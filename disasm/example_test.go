package disasm_test

import (
	"fmt"
	"log"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/builtin"
	"github.com/hotasm/hotasm/disasm/capstone"
	"github.com/hotasm/hotasm/disasm/llvm"
	"github.com/hotasm/hotasm/disasm/objdump"
)

// loop adds up the numbers below %rdi.
var loop = disasm.Code{
	Arch:  disasm.AMD64,
	Addr:  0x1000,
	Bytes: []byte{0x48, 0x01, 0xf8, 0x48, 0xff, 0xcf, 0x75, 0xf8, 0xc3},
}

// The built-in backend knows all of this code, so no library is loaded and no program run.
func Example() {
	chain := disasm.Chain{Backends: []disasm.Backend{
		builtin.Backend{}, &capstone.Backend{}, &llvm.Backend{}, &objdump.Backend{},
	}}
	listing := disasm.Decode(loop)
	if err := chain.Fill(listing); err != nil {
		log.Print(err) // a backend failed, but every instruction has text all the same
	}
	for i, inst := range listing.Insts {
		fmt.Printf("%x  %-14s %s\n", inst.Addr, listing.Assembly(i), listing.Backend(i))
	}
	// Output:
	// 1000  add %rdi,%rax  builtin
	// 1003  dec %rdi       builtin
	// 1006  jne 0x1000     builtin
	// 1008  ret            builtin
}

// Lengths, flow and targets need no backend.
func ExampleDecode() {
	for _, inst := range disasm.Decode(loop).Insts {
		if inst.Flow == disasm.Jump && inst.Ref == disasm.Branch && inst.Target <= inst.Addr {
			fmt.Printf("a loop from %#x to %#x\n", inst.Target, inst.End())
		}
	}
	// Output: a loop from 0x1000 to 0x1008
}

// returns is a backend that knows one kind of instruction.
type returns struct{}

func (returns) Name() string { return "returns" }

func (returns) Fill(listings []*disasm.Listing, _ disasm.Syntax) error {
	for _, listing := range listings {
		for i, inst := range listing.Insts {
			if inst.Flow == disasm.Return && !inst.HasText() {
				listing.SetText(i, []byte("return"))
			}
		}
	}
	return nil
}

// A backend of your own describes what it is sure of, and leaves the rest to those after it.
func ExampleBackend() {
	listing := disasm.Decode(loop)
	chain := disasm.Chain{Backends: []disasm.Backend{returns{}, builtin.Backend{}}}
	if err := chain.Fill(listing); err != nil {
		log.Print(err)
	}
	for i := range listing.Insts {
		mnemonic, _ := listing.Text(i)
		fmt.Printf("%s from %s\n", mnemonic, listing.Backend(i))
	}
	// Output:
	// add from builtin
	// dec from builtin
	// jne from builtin
	// return from returns
}
