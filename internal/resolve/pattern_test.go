package resolve

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image"
)

func TestPattern(t *testing.T) {
	for symbol, c := range map[string]struct{ names, others string }{
		"main":                                  {"main", "mai|Main|main.main"},
		"runtime.main":                          {"runtime.main", "main"},
		"_D3app3Box6__ctorMFiZv":                {"app.Box.this|Box.this", "app.Box"},
		"main.(*T).run-fm":                      {"main.T.run-fm|(*T).run-fm", "main.T.run"},
		"memcpy@plt":                            {"memcpy@plt", "memcpy"},
		"_Z4spinIlEvT_":                         {"spin|spin<long>|_Z4spinIlEvT_|void spin<long>(long)", "spin<int>|spin<"},
		"_Z3fooi@plt":                           {"foo@plt", "foo"},
		"_ZN2ns5Arena6mallocEm":                 {"ns::Arena::malloc|Arena::malloc|ns::Arena::malloc(unsigned long)", "malloc|rena::malloc"},
		"_ZN3BoxIiE3getB5cxx11Ev":               {"Box::get|Box<int>::get[abi:cxx11]", "Box"},
		"_ZN3BoxIiEltERKS0_":                    {"Box::operator<|Box<int>::operator<", "Box::operator"},
		"_ZNSaIcEC1Ev":                          {"std::allocator::allocator", "std::allocator"},
		"_ZNSdD1Ev":                             {"std::basic_iostream::~basic_iostream", "std::basic_iostream"},
		"_ZNSs6appendEPKc":                      {"std::string::append", "append"},
		"_ZNW4calc1S2goEj":                      {"S::go|S@calc::go", "go"},
		"_ZW4calc3addii":                        {"add|add@calc", "calc"},
		"main.Sum[go.shape.struct { a []int }]": {"main.Sum|main.Sum[...]", "Sum|main.Su"},
		"example.com/x/tree.(*Map[go.shape.int]).Put":                                                          {"tree.(*Map).Put|tree.Map.Put|Map.Put|(*Map[...]).Put|x/tree.Map.Put", "Put|ree.Map.Put"},
		"_ZN3std11collections4hash3map24HashMap$LT$K$C$V$C$S$GT$5entry17h0123456789abcdefE":                    {"HashMap::entry|map::HashMap<K,V,S>::entry", "entry|Map::entry"},
		"_ZN70_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..ops..drop..Drop$GT$4drop17h0123456789abcdefE": {"Vec::drop|alloc::vec::Vec::drop", "drop"},
		"": {"sub_1000", "sub_100|"},
	} {
		sym := image.Symbol{Name: symbol, Addr: 0x1000, Size: 1}
		f := new(Names).Function(&image.Image{Symbols: image.TableOf(sym)}, sym)
		for list, want := range map[string]bool{c.names: true, c.others: false} {
			for name := range strings.SplitSeq(list, "|") {
				if NewPattern(name).Names(f) != want {
					t.Errorf("%q names %s (%s): %v", name, image.Demangle(symbol), plain(image.Demangle(symbol)), !want)
				}
			}
		}
	}
}

func TestSuggestsAmongManyFunctions(t *testing.T) {
	var functions []*Function
	for i := range 20_000 {
		functions = append(functions, new(Names).Function(new(image.Image), image.Symbol{Name: fmt.Sprint("f", i)}))
	}
	functions = append(functions, new(Names).Function(new(image.Image), image.Symbol{Name: "runtime.mallocgc"}))
	if got := NewPattern("mallocg").NotFound(functions).Closest; fmt.Sprint(got) != "[runtime.mallocgc]" {
		t.Errorf("got %q", got)
	}
}

func TestCommasWithinNames(t *testing.T) {
	got := ParsePatterns("main, pair<int, long>::swap,f(int, int),operator>,g")
	if fmt.Sprintf("%q", []Pattern(got)) != `["main" "pair<int, long>::swap" "f(int, int)" "operator>" "g"]` {
		t.Errorf("got %q", got)
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("a::b<c>::operator<< <d>", "<a as b>::c[d]@e::(*f).g")
	f.Fuzz(func(t *testing.T, name, symbol string) {
		NewPattern(name).namesSymbol(symbol)
		if !NewPattern(symbol).namesSymbol(symbol) {
			t.Errorf("%q does not name itself", symbol)
		}
		if len(plain(symbol)) > len(symbol) {
			t.Errorf("%q grew to %q", symbol, plain(symbol))
		}
	})
}
