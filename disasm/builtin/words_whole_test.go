package builtin

import (
	"debug/elf"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/objdumptest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// The workloads keep their mapping symbols, so objdump knows their data. The decoder is not told of it.
func TestWorkloadsMatchObjdump(t *testing.T) {
	folders := map[string]string{"arm64": "arm64", "thumb": "armhf", "ppc64le": "ppc64le", "s390x": "s390x"}
	for _, m := range machines {
		if folders[m.name] == "" {
			continue
		}
		t.Run(m.name, func(t *testing.T) {
			path := testenv.Recording(folders[m.name], "symfs", "opt", "demo", "workload")
			lines, c := objdumptest.File(t, m.objdump(), path), m.compare()
			for _, code := range objdumptest.Functions(t, path) {
				l := filled(code)
				for i, in := range l.Insts {
					line, found := lines[in.Addr]
					if data := !found || strings.HasPrefix(line.Text, "."); m.arch == disasm.ARM && data != (in.Mode == disasm.Data) {
						t.Errorf("at %x: got %q, want %q", in.Addr, spelling(l, i), line.Text)
					} else if !found && in.Mode != disasm.Data {
						t.Errorf("no instruction starts at %x", in.Addr)
					}
				}
				c.listing(l, lines)
			}
			c.report(t, 100)
		})
	}
}

// Tables are filled in on first use and x/arch writes a global one, which the race detector checks here.
func TestParallelFillsAgree(t *testing.T) {
	for _, m := range machines {
		r := rand.New(rand.NewPCG(2, 3))
		var b []byte
		for range 2000 {
			b = append(b, m.randomInst(r)...)
		}
		var listings [4]*disasm.Listing
		var group sync.WaitGroup
		for i := range listings {
			group.Go(func() { listings[i] = filled(m.code(0, b)) })
		}
		group.Wait()
		for _, l := range listings[1:] {
			if !reflect.DeepEqual(l, listings[0]) {
				t.Errorf("%s: listings of the same code differ", m.name)
			}
		}
	}
}

func FuzzWords(f *testing.F) {
	arches := []disasm.Arch{
		disasm.ARM64, disasm.ARM, disasm.PPC64, disasm.PPC64LE, disasm.S390X, disasm.RISCV64,
		{Machine: elf.EM_RISCV, Class: elf.ELFCLASS32}, {Machine: elf.EM_LOONGARCH},
		{Machine: elf.EM_MIPS}, {Machine: elf.EM_SPARCV9}, {Machine: elf.EM_68K},
	}
	f.Add([]byte("\x00\x00\x00\x90\x00\x04\x00\x91\xfe\xff\xff\x17\xc0"), uint64(0x1000), uint8(0), uint8(0))
	f.Add([]byte("\x07\x2b\xdf\xe8\x03\xf0\x02\x04\x5f\xf8\x08\x00\x08\xbf\x70\x47"), uint64(1<<64-6), uint8(0), uint8(disasm.Thumb))
	f.Add([]byte("\x04\x10\x00\x00\xe4\x60\x00\x08\x97\x00\x00\x00\xe7\x80\x00\x00"), uint64(3), uint8(9), uint8(disasm.Data))
	f.Fuzz(func(t *testing.T, b []byte, addr uint64, at, mode uint8) {
		for _, arch := range arches {
			mark := disasm.Mark{Addr: disasm.Addr(addr) + disasm.Addr(at), Mode: disasm.Mode(mode % 3)}
			l := filled(disasm.Code{Arch: arch, Addr: disasm.Addr(addr), Bytes: b, Marks: []disasm.Mark{mark}})
			next := l.Addr
			for i, in := range l.Insts {
				if mnemonic, _ := l.Text(i); in.Addr != next || in.Len == 0 || len(mnemonic) == 0 {
					t.Fatalf("%v: instruction %d is %+v, %q; want one at %x", arch, i, in, mnemonic, next)
				}
				if e, ok := l.Effects(i); ok && (e.Reads|e.Writes)>>32 != 0 {
					t.Fatalf("%v: %x names a register that does not exist: %+v", arch, l.Encoding(i), e)
				}
				next = in.End()
			}
			if covered := int(next - l.Addr); covered != len(b) {
				t.Fatalf("%v: instructions cover %d of %d bytes", arch, covered, len(b))
			}
		}
	})
}

// BenchmarkWords lists each exported function of a C library.
func BenchmarkWords(b *testing.B) {
	for _, m := range machines {
		for name, chain := range map[string]*disasm.Chain{"decode": nil, "text": {Backends: []disasm.Backend{Backend{}}}} {
			b.Run(m.name+"/"+name, func(b *testing.B) {
				codes := objdumptest.Functions(b, m.library(b, "libc.so.6"))
				if len(codes) == 0 {
					b.Skip("the library's symbols are function descriptors")
				}
				var l disasm.Listing
				insts := 0
				for b.Loop() {
					for _, code := range codes {
						if l.Reset(code); chain != nil {
							_ = chain.Fill(&l) // the built-in backend never fails
						}
						insts += len(l.Insts)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(insts), "ns/inst")
			})
		}
	}
}
