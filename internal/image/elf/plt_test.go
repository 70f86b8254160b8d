package elf

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestStubsAgreeWithObjdump(t *testing.T) {
	pattern := regexp.MustCompile(`(?m)^([0-9a-f]+) <(.+@plt)>:`)
	for _, triple := range triples {
		if strings.HasPrefix(triple, "powerpc") {
			continue // there objdump gives these names to the entries for lazy binding
		}
		t.Run(triple, func(t *testing.T) {
			path := libc(t, triple)
			_, img := open(t, path)
			all := pattern.FindAllStringSubmatch(testenv.Run(t, triple+"-objdump", "-d", "-j", ".plt", "-j", ".plt.got", "-j", ".plt.sec", path), -1)
			if len(all) < 5 {
				t.Fatalf("objdump names %d stubs", len(all))
			}
			for _, m := range all {
				got, _ := img.Function(hexAddr(t, m[1]))
				if got.Addr != hexAddr(t, m[1]) || !strings.HasSuffix(got.Name, "@plt") || got.Name != m[2] && !strings.HasPrefix(m[2], "*ABS*") {
					t.Errorf("got %v, want %s", got, m[0])
				}
			}
		})
	}
}

// targets names what a function's instructions refer to outside it.
func targets(t *testing.T, img *image.Image, name string) (names []string) {
	t.Helper()
	f := function(t, img, name)
	for _, in := range decode(t, img, f).Insts {
		if in.Target != 0 && (in.Target < f.Addr || in.Target >= f.End()) {
			sym, _ := img.Symbol(in.Target)
			names = append(names, sym.Name)
		}
	}
	return names
}

func compileCalls(t *testing.T, triple string, flags ...string) string {
	t.Helper()
	return produce(t, "clang-19", append(flags, "--target="+triple, "-O1", "-fPIC", "-c", "testdata/calls.c", "-o")...)
}

func TestCallsLeadToNamedStubs(t *testing.T) {
	type variant struct {
		triple        string
		compile, link []string
		linkers       string
	}
	variants := []variant{
		{"x86_64-linux-gnu", []string{"-fcf-protection"}, []string{"-z", "ibtplt"}, "bfd mold"},
		{"x86_64-linux-gnu", []string{"-fcf-protection"}, []string{"-z", "force-ibt", "-z", "now"}, "lld"},
		{"i686-linux-gnu", []string{"-fcf-protection"}, []string{"-z", "ibtplt"}, "bfd"},
		{"aarch64-linux-gnu", []string{"-mbranch-protection=standard"}, []string{"-z", "pac-plt"}, "bfd lld"},
		{"arm-linux-gnueabihf", []string{"-mthumb", "-march=armv7-a"}, []string{"--long-plt"}, "bfd"},
		{"powerpc64le-linux-gnu", []string{"-mcpu=power10"}, nil, "bfd lld"},
		{"powerpc64-linux-gnu", nil, []string{"-m", "elf64ppc"}, "bfd"},
	}
	for _, triple := range triples {
		if triple != "powerpc64-linux-gnu" {
			variants = append(variants, variant{triple, nil, nil, "bfd lld mold"})
		}
	}
	for _, v := range variants {
		t.Run(v.triple+strings.Join(v.compile, ""), func(t *testing.T) {
			object := compileCalls(t, v.triple, v.compile...)
			for linker := range strings.FieldsSeq(v.linkers) {
				tool := map[string]string{"bfd": strings.Replace(v.triple, "powerpc64-", "powerpc64le-", 1) + "-ld.bfd", "lld": "ld.lld-19", "mold": "ld.mold"}[linker]
				path := produce(t, tool, append(v.link, "-shared", object, "-o")...)
				checkCoverage(t, path)
				for _, file := range []string{path, strip(t, path)} {
					_, img := open(t, file)
					for _, callee := range []string{"alpha", "beta", "gamma_"} {
						if got := targets(t, img, "call_"+callee); !slices.Contains(got, callee+"@plt") {
							t.Errorf("%s, stripped %v: the call of %s leads to %q", linker, file != path, callee, got)
						}
					}
					// A hidden function has no name once it is stripped.
					got := targets(t, img, "call_indirect")
					if !slices.ContainsFunc(got, regexp.MustCompile(`^(indirect|\*ABS\*\+0x\w+)@plt$`).MatchString) {
						t.Errorf("%s, stripped %v: the indirect call leads to %q", linker, file != path, got)
					}
					if got := targets(t, img, "read_variable"); (img.Arch == disasm.AMD64 || img.Arch == disasm.S390X) && !slices.Contains(got, "variable") {
						t.Errorf("%s: the slot of a variable is %q", linker, got)
					}
				}
			}
		})
	}
}

func TestSlotOfALocalFunction(t *testing.T) {
	_, img := open(t, assemble(t, `
		caller: pushq callee@GOTPCREL(%rip); ret
		callee: ret
	`, "--target=x86_64-linux-gnu"))
	slot := decode(t, img, function(t, img, "caller")).Insts[0].Target
	if got, _ := img.Symbol(slot); got != (image.Symbol{Name: "callee", Addr: slot, Size: 8}) {
		t.Errorf("got %v", got)
	}
}

func TestStubsOfStaticPrograms(t *testing.T) {
	dir := t.TempDir()
	elftest.Write(t, dir+"/length.c", []byte("unsigned long length(char *s) { return __builtin_strlen(s) + 1; }"))
	for _, linker := range []string{"bfd", "gold", "mold"} {
		testenv.Tool(t, "ld."+linker)
		_, img := open(t, elftest.Build(t, dir+"/"+linker, dir+"/length.c", "-static", "-fuse-ld="+linker))
		if got := targets(t, img, "length"); !slices.Contains(got, "strlen@plt") {
			t.Errorf("%s: the call leads to %q", linker, got)
		}
	}
}
