package builtin_test

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/objdumptest"
	"github.com/hotasm/hotasm/disasm/internal/x86"
)

var (
	x86Count = flag.Int("x86.count", 10_000, "how many random encodings to compare in each mode")
	x86Seed  = flag.Uint64("x86.seed", 1, "the seed of the random encodings")
)

const x86Prefixes = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"

// x86Random returns bytes that are likely to start with an instruction, from any of the encodings.
func x86Random(r *rand.Rand, long bool) []byte {
	pick := func(from string) byte { return from[r.IntN(len(from))] }
	// mostly returns a random byte that tends to have the given bits set.
	mostly := func(set byte) byte {
		if r.IntN(4) == 0 {
			set = 0
		}
		return byte(r.Uint32()) | set
	}
	var b []byte
	for r.IntN(6) == 0 && len(b) < 4 {
		b = append(b, pick(x86Prefixes))
	}
	low := byte(0xf0) // the inverted bits that name registers past the eighth
	if long {
		low = 0
	}
	vvvv := pick("\x78\x40\x00")
	switch kind := r.IntN(14); kind {
	case 0:
		b = append(b, 0xc5, mostly(low&0xc0|vvvv))
	case 1, 2:
		b = append(b, 0xc4, mostly(low)&0xe0|pick("\x01\x02\x03"), mostly(vvvv))
	case 3:
		b = append(b, 0x8f, mostly(low)&0xe0|pick("\x08\x09\x09\x0a"), mostly(vvvv)&^3)
	case 4, 5, 6, 7:
		b = append(b, 0x62, mostly(low|pick("\x50\x00"))&0xf0|pick("\x01\x01\x02\x02\x03\x05\x06"), mostly(vvvv)|4,
			mostly(8)&pick("\xff\x6f\x7f\x28\x78"))
	case 8: // APX, of which only the length is compared, and only by an objdump that knows it
		b = append(b, 0xd5, mostly(0))
	case 9:
		b = append(b, 0x62, mostly(0)&0xf8|pick("\x04\x04\x04\x07"), mostly(vvvv), mostly(8)&0x1c)
	default:
		if r.IntN(2) == 0 {
			b = append(b, pick("\x66\x66\xf2\xf3"))
		}
		if long && r.IntN(2) == 0 {
			b = append(b, 0x40|mostly(0)&15)
		}
		b = append(b, []string{"", "", "", "\x0f", "\x0f", "\x0f", "\x0f\x38", "\x0f\x3a"}[r.IntN(8)]...)
	}
	b = append(b, mostly(0), mostly(pick("\x00\x00\xc0\x04")))
	for range 10 {
		b = append(b, mostly(0)&pick("\xff\xff\x1f\x07"))
	}
	return b
}

// TestX86Random holds the decoder to being right or declining, on encodings that no compiler writes.
func TestX86Random(t *testing.T) {
	for _, arch := range []disasm.Arch{disasm.AMD64, disasm.I386} {
		r := rand.New(rand.NewPCG(*x86Seed, 0))
		var encodings [][]byte
		for len(encodings) < *x86Count {
			l := x86List(t, disasm.Code{Arch: arch, Bytes: x86Random(r, arch == disasm.AMD64)}, disasm.ATT)
			if l.Backend(0) != disasm.Raw || r.IntN(8) == 0 { // most of what is declined is no instruction
				encodings = append(encodings, l.Encoding(0))
			}
		}
		x86CompareEach(t, arch, encodings)
	}
}

// TestX86EveryForm compares every row of the opcode tables, which chance alone would not.
func TestX86EveryForm(t *testing.T) {
	for _, arch := range []disasm.Arch{disasm.AMD64, disasm.I386} {
		x86CompareEach(t, arch, x86Sweep(arch))
	}
}

func x86CompareEach(t *testing.T, arch disasm.Arch, encodings [][]byte) {
	// Each instruction is padded with long nops, which put objdump back in step whatever it made of it.
	slot := bytes.Repeat([]byte("\x66\x66\x66\x66\x66\x66\x66\x66\x66\x90"), 3)
	var code []byte
	for _, enc := range encodings {
		code = append(append(code, enc...), slot[len(enc):]...)
	}
	for _, s := range x86Syntaxes {
		t.Run(arch.String()+"/"+s.name, func(t *testing.T) {
			want := objdumptest.Raw(t, x86Objdump(t), code, "-m", x86Machine(arch), "-M", s.name)
			var tally x86Tally
			for at := 0; at < len(code); at += len(slot) {
				l := x86List(t, disasm.Code{Arch: arch, Addr: disasm.Addr(at), Bytes: code[at:][:len(slot)]}, s.syntax)
				tally.check(t, l, 0, want[l.Addr])
			}
			if percent := tally.coverage(t); percent < 85 {
				t.Errorf("only %.1f%% were decoded", percent)
			}
		})
	}
}

// x86Leads returns the bytes before an opcode, for each map, mandatory prefix, W, vector length and EVEX.b.
func x86Leads(long bool) (leads [][]byte) {
	for pp, prefix := range []string{"", "\x66", "\xf3", "\xf2"} {
		for w, rex := range []string{"", "\x48"} {
			for _, escape := range []string{"", "\x0f", "\x0f\x38", "\x0f\x3a"} {
				if long || w == 0 {
					leads = append(leads, []byte(prefix+rex+escape))
				}
			}
			tail := byte(w<<7 | 0x78 | pp)
			for _, m := range []byte{1, 2, 3} {
				leads = append(leads, []byte{0xc4, 0xe0 | m, tail}, []byte{0xc4, 0xe0 | m, tail | 4})
			}
			for _, m := range []byte{8, 9} {
				leads = append(leads, []byte{0x8f, 0xe0 | m, tail}, []byte{0x8f, 0xe0 | m, tail | 4})
			}
			for _, m := range []byte{1, 2, 3, 5, 6} {
				for _, p2 := range []byte{0x08, 0x28, 0x48, 0x18, 0x49} {
					leads = append(leads, []byte{0x62, 0xf0 | m, tail | 4, p2})
				}
			}
		}
	}
	return append(leads, []byte{0x67})
}

// x86Sweep returns an encoding of each form that the decoder accepts. Those in memory are one unit past %rbx
// or %rsi, or have a SIB byte.
func x86Sweep(arch disasm.Arch) (encodings [][]byte) {
	var (
		enc     x86.Inst
		printer x86.Printer
		code    []byte
	)
	long := arch == disasm.AMD64
	seen := map[*x86.Form]uint8{}
	for _, lead := range x86Leads(long) {
		modRMs := []byte{0x43, 0x44, 0xc3, 0xc0}
		if len(lead) < 3 {
			modRMs = []byte{0x43, 0xc3, 0xc0, 0xc1, 0xc2, 0xc4, 0xc5, 0xc6, 0xc7}
		}
		clear(seen)
		for n := range 256 * 8 {
			for _, modRM := range modRMs {
				code = append(append(code[:0], lead...), byte(n/8), modRM|byte(7-n%8)<<3)
				if modRM == 0x44 {
					code = append(code, 0x26)
				}
				code = append(code, "\x01\x01\x00\x00\x00\x00\x00\x00\x00"...)
				if !enc.Decode(code, long) || enc.Opcode != byte(n/8) {
					continue
				}
				if f, place := enc.Form(), uint8(1)<<(modRM>>7); f != nil && seen[f]&place == 0 && printer.Text(&enc) != nil {
					seen[f] |= place
					encodings = append(encodings, bytes.Clone(code[:enc.Len]))
				}
			}
		}
	}
	for opcode := range 256 {
		if code := []byte{0x0f, 0x0f, 0xc3, byte(opcode)}; enc.Decode(code, long) && enc.Form() != nil {
			encodings = append(encodings, code)
		}
	}
	return encodings
}
