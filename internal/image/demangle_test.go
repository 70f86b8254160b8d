package image

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestDemangle(t *testing.T) {
	for _, c := range []struct{ name, short, full string }{
		{"main", "main", "main"},
		{"walk.part.0", "walk.part.0", "walk.part.0"},
		{"_Zebra", "_Zebra", "_Zebra"},
		{"_ZN2ns3fooEi", "ns::foo", "ns::foo(int)"},
		{"_ZN2ns3fooEi.cold", "ns::foo.cold", "ns::foo(int) [clone .cold]"},
		{"_Z1fv.constprop.0.isra.0", "f.constprop.0.isra.0", "f() [clone .constprop.0] [clone .isra.0]"},
		{"_Znwm@plt", "operator new@plt", "operator new(unsigned long)@plt"},
		{"_Z3maxIiET_S0_S0_", "max<int>", "int max<int>(int, int)"},
		{"_Z1f8._anon_0", "f", "f(._anon_0)"},
		{"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write", "core::fmt::write"},
		{"_ZN4core3fmt5write17h0123456789abcdefE.llvm.123", "core::fmt::write", "core::fmt::write"},
		{"_ZN3std2rt10lang_start28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE.cold", "std::rt::lang_start::{{closure}}.cold", "std::rt::lang_start::{{closure}}.cold"},
		{"_RNvCs15kBYyAo9fc_7mycrate7example", "mycrate::example", "mycrate::example"},
		{"_RNvNCNvCs6GmmlP4bgsG_1r4main06helper", "r::main::{closure#0}::helper", ""},
		{"_RNCNCNvC1r4main00B5_", "r::main::{closure#0}::{closure#0}", ""},
		{"_RINvCs6GmmlP4bgsG_1r4wideKnn80000000000000000000000000000000_EB2_", "r::wide::<-0x80000000000000000000000000000000>", ""},
		{"_RINvC1r1fKRe6869_KVNtC1r1PS1xh1_EE", `r::f::<"hi", r::P { x: 1 }>`, ""},
		{"_RNvC1ru9gre_6ka8i", "r::größe", ""},
		{"_ZN1r13gr$uf6$$udf$e17h0123456789abcdefE", "r::größe", ""},
		{"_ZN1r28_$LT$$u4e2d$..T$C$$RF$U$u3e$17h0123456789abcdefE", "r::<中::T,&U>", ""},
		{"camlWork__$2b$2a_81", "Work.+*_81", ""},
		{"camlStdlib__List.map_334", "Stdlib.List.map_334", ""},
		{"caml_call_gc", "caml_call_gc", ""},
		{"camlCase", "camlCase", ""},
		{"_D4work5churnFkZk", "work.churn", "work.churn(uint)"},
		{"_D4work5churnFkZk.part.0", "work.churn.part.0", "work.churn(uint).part.0"},
		{"_Dmain", "D main", ""},
		{"_DYNAMIC", "_DYNAMIC", ""},
		{"_D3Dx", "_D3Dx", ""},
	} {
		c.full = cmp.Or(c.full, c.short)
		if short, full := Demangle(c.name), DemangleFull(c.name); short != c.short || full != c.full {
			t.Errorf("%s: got %q and %q, want %q and %q", c.name, short, full, c.short, c.full)
		}
	}
}

// explosive returns a name in which each parameter is a pair of the one before.
func explosive(depth int) string {
	var name strings.Builder
	name.WriteString("_Z1f1pIiiE")
	for i := range depth {
		fmt.Fprintf(&name, "S_IS%[1]s_S%[1]s_E", strings.ToUpper(strconv.FormatInt(int64(i), 36)))
	}
	return name.String()
}

func TestDemangledLengthIsBounded(t *testing.T) {
	if got := DemangleFull(explosive(100)); !strings.HasPrefix(got, "f(p<int, int>, p<p<") || len(got) > 1<<maxDemangledLog {
		t.Errorf("got %d bytes: %.60s", len(got), got)
	}
}

func FuzzDemangle(f *testing.F) {
	for _, seed := range []string{explosive(8), "_ZN2ns3fooEi.cold@plt", "_RNvCs15kBYyAo9fc_7mycrate7example", "_ZN1a17h0123456789abcdefE"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if limit := len(name) + 1<<maxDemangledLog; len(Demangle(name)) > limit || len(DemangleFull(name)) > limit {
			t.Error("the result is too long")
		}
	})
}
