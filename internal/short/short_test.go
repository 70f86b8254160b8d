package short

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/testenv"
)

const cxxString = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"

func TestAlone(t *testing.T) {
	for _, c := range [][2]string{
		{"", ""},
		{"main", "main"},
		{"cfree@GLIBC_2.2.5", "free"},
		{"__GI___libc_malloc", "malloc"},
		{"memcpy@@GLIBC_2.14", "memcpy"},
		{"memcpy@plt", "memcpy@plt"},
		{"parse.constprop.0.cold", "parse.constprop.0.cold"},
		{"a\x1b[2Jb", `a\x1b[2Jb`},
		{cxxString + "::_M_append", "std::string::_M_append"},
		{"std::vector<int, std::allocator<int> >::size", "std::vector<int, allocator<int>>::size"},
		{"std::_Hashtable<" + cxxString + ", std::pair<" + cxxString + " const, int>, std::__detail::_Select1st>::_M_find_before_node", "std::_Hashtable<…>::_M_find_before_node"},
		{"(anonymous namespace)::Matrix<double>::operator<<", "Matrix<double>::operator<<"},
		{"very::deeply::nested::library::of::things::Pointer::operator->", "Pointer::operator->"},
		{"very::deeply::nested::library::of::things::Number::operator/", "Number::operator/"},
		{"cmd/compile/internal/ssa.(*regAllocState).regalloc", "ssa.(*regAllocState).regalloc"},
		{"math/rand/v2.(*PCG).Uint64", "rand/v2.(*PCG).Uint64"},
		{"slices.pdqsortCmpFunc[go.shape.struct { example.com/a/b.first int; example.com/a/b.second string }]", "slices.pdqsortCmpFunc[…]"},
		{"<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop", "<Vec<T,A> as Drop>::drop"},
		{"core::ptr::drop_in_place<alloc::vec::Vec<serde_json::value::Value>>", "core::ptr::drop_in_place<Vec<Value>>"},
		{"rustc_query_system::query::plumbing::try_execute_query::{{closure}}", "plumbing::try_execute_query::{{closure}}"},
		{"py::JSONEncoder.iterencode:/usr/lib/python3.12/json/encoder.py", "py::JSONEncoder.iterencode:encoder.py"},
		{"py::<module>:/srv/app/main.py", "py::<module>:main.py"},
		{"JS:*render /srv/app/node_modules/@scope/lib/index.js:10:3", "JS:*render index.js:10:3"},
	} {
		if got := New([]string{c[0]}).Of(c[0]); got != c[1] || Names(nil).Of(c[0]) != got {
			t.Errorf("%q is %q, want %q", c[0], got, c[1])
		}
	}
}

func TestTogether(t *testing.T) {
	const table = "llvm::DenseMapBase<llvm::DenseMap<%s, unsigned int, llvm::DenseMapInfo<void> >, llvm::detail::DenseMapPair>::LookupBucketFor"
	for _, want := range []Names{
		{"text/template.New": "text/template.New", "html/template.New": "html/template.New", "text/template.Must": "template.Must"},
		{"memcpy@GLIBC_2.2.5": "memcpy@GLIBC_2.2.5", "memcpy@@GLIBC_2.14": "memcpy@@GLIBC_2.14"},
		{"free": "free #2", "cfree": "free"},
		{
			fmt.Sprintf(table, "llvm::Value"): "llvm::DenseMapBase<…Value…>::LookupBucketFor",
			fmt.Sprintf(table, "llvm::Type"):  "llvm::DenseMapBase<…llvm::Type…>::LookupBucketFor",
			fmt.Sprintf(table, "clang::Type"): "llvm::DenseMapBase<…clang::Type…>::LookupBucketFor",
		},
	} {
		if got := New(slices.Collect(maps.Keys(want))); !maps.Equal(got, want) {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
}

func TestFit(t *testing.T) {
	for _, c := range []struct {
		text  string
		width int
		want  string
	}{
		{"std::_Hashtable<…>::_M_find_before_node", 30, "std::_Ha…::_M_find_before_node"},
		{"std::_Hashtable<…>::_M_find_before_node", 20, "…_M_find_before_node"},
		{"ssa.(*regAllocState).regalloc", 16, "ssa.(…).regalloc"},
		{"__memmove_avx512_unaligned_erms", 20, "__memmove_…gned_erms"},
		{"nlohmann::json_abi_v3_11_2::detail::lexer<…>::get", 30, "…::lexer<…>::get"},
		{"short", 5, "short"},
	} {
		if got := Fit(c.text, c.width); got != c.want {
			t.Errorf("%q in %d is %q, want %q", c.text, c.width, got, c.want)
		}
	}
}

// check holds for any names: the texts differ, fit, are safe, and do not depend on the order of the names.
func check(t rapid.TB, wholes []string, width int) {
	names := New(wholes)
	slices.Reverse(wholes)
	if again := New(wholes); !maps.Equal(names, again) {
		t.Fatalf("the order matters: %q, then %q", names, again)
	}
	cut := names.Within(width)
	for _, texts := range []Names{names, cut} {
		if sorted := slices.Sorted(maps.Values(texts)); len(slices.Compact(sorted)) != len(texts) {
			t.Fatalf("two are the same: %q", texts)
		}
	}
	for _, whole := range wholes {
		if text, ok := cut[whole]; !ok || Width(text) > width || printable.String(text) != text {
			t.Fatalf("%q in %d columns is %q", whole, width, text)
		}
	}
}

func TestAnyNames(t *testing.T) {
	piece := rapid.SampledFrom(strings.Split("a|b|a_rather_long_identifier|::|<|>|(|)|[|]|, |/|.|@|operator|#2| |世界|\x1b|…|cfree", "|"))
	whole := rapid.Map(rapid.SliceOfN(piece, 0, 12), func(pieces []string) string { return strings.Join(pieces, "") })
	testenv.Property(t, func(t *rapid.T) {
		check(t, rapid.SliceOfN(whole, 0, 60).Draw(t, "names"), rapid.IntRange(5, 60).Draw(t, "width"))
	})
}

func FuzzNames(f *testing.F) {
	f.Add(cxxString+"::append", "<T as a::Trait>::method")
	f.Add("0", "0.\xc1\xa0\x87鏽ែ000000") // a character of three columns
	f.Fuzz(func(t *testing.T, a, b string) { check(t, []string{a, b, a + b}, 20) })
}

func TestLabel(t *testing.T) {
	const method = "std::_Hashtable<int, pair<…>>::_M_find<…>.isra.0"
	for _, c := range []struct {
		text  string
		width int
		want  string
	}{
		{method, 60, method},
		{method, 35, "std::_Hashtable::_M_find.isra.0"},
		{method, 28, "_Hashtable::_M_find.isra.0"},
		{method, 8, "_M_find…"},
		{"printer.(*printer).funcDecl", 20, "(*printer).funcDecl"},
		{"printer.(*printer).funcDecl", 12, "funcDecl"},
		{"std::vector<int>::operator[]", 10, "operator[]"},
		{"main", 0, ""},
	} {
		if got := Label(c.text, c.width); got != c.want {
			t.Errorf("%s in %d columns is %q, want %q", c.text, c.width, got, c.want)
		}
	}
}

func TestIdentifiersNeedNoParsing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := rapid.StringMatching("(__GI_|__libc_)?(operator|free|[/-{]{0,60})").Draw(t, "name")
		if got, want := Alone(whole), new(name).parse(whole).String(); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestScope(t *testing.T) {
	for text, want := range map[string]string{
		"parse":                          "",
		"parse.cold":                     "",
		"std::vector<a::b>::push_back":   "std::vector<a::b>::",
		"http.(*Server).Serve":           "http.(*Server).",
		"_start in ld-linux-x86-64.so.2": "",
		"Table::find in libstore.so.1":   "Table::",
		"hash inlined in Table::find":    "",
	} {
		if got := Scope(text); got != want {
			t.Errorf("the scope of %q is %q, want %q", text, got, want)
		}
	}
}
