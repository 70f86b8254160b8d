package mangling

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
)

// compare holds the names of a file that have a prefix against what a tool makes of them.
func compare(t *testing.T, file, prefix string, demangle func(string) (string, bool), tool ...string) {
	t.Helper()
	var names []string
	for name := range strings.FieldsSeq(testenv.Run(t, "nm", "--just-symbols", file)) {
		if strings.HasPrefix(name, prefix) && !strings.Contains(name, ".") {
			names = append(names, name)
		}
	}
	list := filepath.Join(t.TempDir(), "names")
	if err := os.WriteFile(list, []byte(strings.Join(names, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	wanted := strings.Split(testenv.Run(t, tool[0], append(tool[1:], "@"+list)...), "\n")
	var all, differ int
	for i, name := range names {
		// c++filt has words of its own for some of D's special names, and leaves quotes in a string unescaped.
		reworded := prefix == "_D" && (strings.Contains(wanted[i], " for ") || strings.Contains(name, "__postblit") || strings.Count(wanted[i], `"`) > 2)
		if wanted[i] == name || len(wanted[i]) > MaxLength || reworded {
			continue
		}
		all++
		if got, ok := demangle(name); !ok || got != wanted[i] {
			if differ++; differ <= 8 {
				t.Logf("%s:\n got %s (%v)\nwant %s", name, got, ok, wanted[i])
			}
		}
	}
	if differ > 0 || all < 100 {
		t.Errorf("%d of %d names differ", differ, all)
	}
}

func TestDAgreesWithBinutils(t *testing.T) {
	library := testenv.File(t, "/usr/lib/gcc/*/*/libgphobos.a")
	compare(t, library, "_D", func(name string) (string, bool) { return D(name, true) }, "c++filt", "-s", "dlang")
}

func TestRustAgreesWithLLVM(t *testing.T) {
	dir := t.TempDir()
	source, object := filepath.Join(dir, "names.rs"), filepath.Join(dir, "names.o")
	const program = `
use std::collections::{BTreeMap, HashMap};
fn größe<const N: i32, const C: char, const B: bool, T>(_: T) {}
fn main() {
    let map: BTreeMap<_, _> = (0..9u8).map(|i| (i, [i; 3])).filter(|p| (0..2).any(|j| j == p.0)).collect();
    let _: HashMap<_, _> = map.iter().collect();
    größe::<-3, 'x', true, Option<Box<dyn for<'a> Fn(&'a mut [u8], *const u8) -> (i8,) + Send>>>(None);
    größe::<0, '\n', false, Option<unsafe extern "C" fn(*mut f32) -> !>>(None);
}`
	if err := os.WriteFile(source, []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "rustc", "--edition=2021", "-Csymbol-mangling-version=v0", "--emit=obj", "-o", object, source)
	compare(t, object, "_R", Rust, "llvm-cxxfilt-19")
}

func TestRereadingIsBounded(t *testing.T) {
	name := func(references int) string {
		return "_RICs" + strings.Repeat("Z", 20_000) + "_0" + strings.Repeat("B0_", references) + "E"
	}
	if _, ok := Rust(name(3)); !ok {
		t.Error("a few references were refused")
	}
	if _, ok := Rust(name(3000)); ok {
		t.Error("60 MB were read for one name")
	}
}

func FuzzNames(f *testing.F) {
	for _, seed := range []string{
		"_RINvCs6GmmlP4bgsG_1r4wideKnn80000000000000000000000000000000_EB2_", "_RNvC1ru9gre_6ka8i", "_RINvC1a1fFG_RL0_hEuDNtC1a1Tp1XhEL_E",
		"_D3std4conv__T2toTiZ__TQjTAyaVii1ZQtFNaNfQoZi", "_ZN1r13gr$uf6$$udf$e17h0123456789abcdefE", "camlWork__$2b$2a_81",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		rust, _ := Rust(name)
		d, _ := D(name, true)
		var legacy string
		if IsLegacyRust(name) {
			legacy, _ = LegacyRust(name)
		}
		if max(len(rust), len(d), len(legacy), len(OCaml(name))) > MaxLength {
			t.Error("the result is too long")
		}
	})
}
