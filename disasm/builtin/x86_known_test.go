package builtin_test

import (
	"bytes"
	"testing"

	"github.com/hotasm/hotasm/disasm"
)

// x86Known holds instructions that other decoders get wrong, and the padding that compilers and linkers write.
var x86Known = []struct{ code, att, intel string }{
	{"\xc5\xf8\x77", "vzeroupper", "vzeroupper"},
	{"\xc5\xfc\x77", "vzeroall", "vzeroall"},
	{"\xc5\xfd\x6f\x05\x10\x00\x00\x00", "vmovdqa 0x10(%rip),%ymm0 # 0x18", "vmovdqa ymm0,YMMWORD PTR [rip+0x10] # 0x18"},
	{"\x62\xf1\x65\xd9\xfe\x47\x02", "vpaddd 0x8(%rdi){1to16},%zmm3,%zmm0{%k1}{z}", "vpaddd zmm0{k1}{z},zmm3,DWORD BCST [rdi+0x8]"},
	{"\x62\xf1\x74\x78\x58\xc2", "vaddps {rz-sae},%zmm2,%zmm1,%zmm0", "vaddps zmm0,zmm1,zmm2{rz-sae}"},
	{"\x62\xf5\x74\x48\x58\xc2", "vaddph %zmm2,%zmm1,%zmm0", "vaddph zmm0,zmm1,zmm2"},
	{"\xf3\x0f\x1e\xfa", "endbr64", "endbr64"},
	{"\x66\x48\x0f\x38\xf6\xc3", "adcx %rbx,%rax", "adcx rax,rbx"},
	{"\xf3\x48\x0f\x38\xf6\xc3", "adox %rbx,%rax", "adox rax,rbx"},
	{"\x66\x0f\xae\x30", "clwb (%rax)", "clwb BYTE PTR [rax]"},
	{"\x66\x0f\xae\x38", "clflushopt (%rax)", "clflushopt BYTE PTR [rax]"},
	{"\x66\x0f\xae\xf0", "tpause %eax", "tpause eax"},
	{"\x0f\x01\xca", "clac", "clac"},
	{"\x0f\x01\xcb", "stac", "stac"},
	{"\x0f\x38\xcc\xc1", "sha256msg1 %xmm1,%xmm0", "sha256msg1 xmm0,xmm1"},
	{"\xc4\xe2\x73\x5e\xc2", "tdpbssd %tmm1,%tmm2,%tmm0", "tdpbssd tmm0,tmm2,tmm1"},
	{"\xc4\xe3\xf1\x6b\xc3\x20", "vfmaddsd %xmm3,%xmm2,%xmm1,%xmm0", "vfmaddsd xmm0,xmm1,xmm2,xmm3"},
	{"\x8f\xe8\x78\xc2\xc1\x07", "vprotd $0x7,%xmm1,%xmm0", "vprotd xmm0,xmm1,0x7"},
	{"\xf0\x48\x0f\xb1\x0f", "lock cmpxchg %rcx,(%rdi)", "lock cmpxchg QWORD PTR [rdi],rcx"},
	{"\x66\x66\x2e\x0f\x1f\x04\x00", "data16 cs nopw (%rax,%rax,1)", "data16 cs nop WORD PTR [rax+rax*1]"},
	{"\x66\x66\x48\xe8\x00\x00\x00\x00", "data16 data16 rex.W call 0x8", "data16 data16 rex.W call 0x8"},
	{"\x3e\xff\xe0", "notrack jmp *%rax", "notrack jmp rax"},
	{"\xd5\x18\x01\xc0", ".byte 0xd5,0x18,0x01,0xc0", ".byte 0xd5,0x18,0x01,0xc0"}, // APX is for the next backend
}

func TestX86Known(t *testing.T) {
	for _, c := range x86Known {
		for syntax, want := range []string{disasm.ATT: c.att, disasm.Intel: c.intel} {
			l := x86List(t, disasm.Code{Arch: disasm.AMD64, Bytes: []byte(c.code + "\xc3")}, disasm.Syntax(syntax))
			if got := x86Line(l, 0); got != want || len(l.Insts) != 2 || l.Insts[1].Flow != disasm.Return {
				t.Errorf("% x: got %q in %d instructions, want %q and a return", c.code, got, len(l.Insts), want)
			}
		}
	}
}

func FuzzX86(f *testing.F) {
	for _, c := range x86Known {
		f.Add([]byte(c.code))
	}
	f.Fuzz(func(t *testing.T, code []byte) {
		for _, arch := range []disasm.Arch{disasm.AMD64, disasm.I386} {
			att := x86List(t, disasm.Code{Arch: arch, Bytes: code}, disasm.ATT)
			intel := x86List(t, att.Code, disasm.Intel)
			var end disasm.Addr
			for i, in := range att.Insts {
				if in.Addr != end || in.Len == 0 || in.Len > 15 {
					t.Fatalf("%+v follows %#x", in, end)
				}
				end = in.End()
				if att.Backend(i) != intel.Backend(i) {
					t.Errorf("% x is declined in one syntax", att.Encoding(i))
				}
				if mnemonic, _ := att.Text(i); len(mnemonic) == 0 || bytes.ContainsAny(mnemonic, "?*\x00") {
					t.Errorf("% x has the mnemonic %q", att.Encoding(i), mnemonic)
				}
				alone := x86List(t, disasm.Code{Arch: arch, Addr: in.Addr, Bytes: att.Encoding(i)}, disasm.ATT)
				if att.Backend(i) != disasm.Raw && x86Line(alone, 0) != x86Line(att, i) {
					t.Errorf("% x depends on the bytes after it", att.Encoding(i))
				}
				if e, _ := att.Effects(i); e.Op != disasm.Other && e.Op != disasm.Store && !e.Writes.Has(e.Dst) {
					t.Errorf("% x does not write its destination: %+v", att.Encoding(i), e)
				}
			}
			if int(end) != len(code) {
				t.Errorf("%d of %d bytes are covered", end, len(code))
			}
		}
	})
}
