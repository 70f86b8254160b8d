package bounds

import (
	"debug/elf"
	"testing"

	"github.com/hotasm/hotasm/disasm"
)

// FuzzFunctions wants functions that are in order and start on instructions. The tests of image/elf hold them to the
// symbols of real binaries.
func FuzzFunctions(f *testing.F) {
	arches := []disasm.Arch{
		disasm.AMD64, disasm.I386, disasm.ARM64, disasm.ARM, disasm.PPC64LE, disasm.S390X, disasm.RISCV64, {Machine: elf.EM_MIPS},
	}
	f.Add([]byte("\xeb\x01\xb8\x55\x48\x89\xe5\xe8\x02\x00\x00\x00\xc3\xcc\xf0\xff\x07\xc3"), uint64(0x1000), uint8(disasm.Native))
	f.Add([]byte("\x07\x2b\xdf\xe8\x03\xf0\x02\x04\x5f\xf8\x08\x00\x08\xbf\x70\x47"), uint64(1<<64-6), uint8(disasm.Thumb))
	f.Fuzz(func(t *testing.T, text []byte, base uint64, mode uint8) {
		code := disasm.Code{Addr: disasm.Addr(base), Bytes: text}
		code.Marks = []disasm.Mark{{Addr: code.Addr, Mode: disasm.Mode(mode % 3)}}
		for _, code.Arch = range arches {
			l := disasm.Decode(code)
			var end disasm.Addr // from the start of the code
			for _, function := range Functions(l) {
				if function.Start-l.Addr < end || function.End-l.Addr <= function.Start-l.Addr || !l.Begins(function.Start) {
					t.Fatalf("%v: %x follows a function that ends at +%x", l.Arch, function, end)
				}
				end = function.End - l.Addr
			}
		}
	})
}
