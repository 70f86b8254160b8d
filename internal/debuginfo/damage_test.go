package debuginfo_test

import (
	"bytes"
	"crypto/md5"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/debuginfo/debugtest"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/testenv"
)

const everywhere = disasm.Addr(1) << 40

func spansOf(t *testing.T, b *debugtest.Binary, data *debuginfo.Data, function string) ([]debuginfo.Span, error) {
	t.Helper()
	for _, f := range b.Functions() {
		if f.Name == function {
			return data.Spans(disasm.Addr(f.Value), disasm.Addr(f.Value+f.Size))
		}
	}
	t.Fatalf("no function %s", function)
	return nil, nil
}

func hasLines(spans []debuginfo.Span) bool {
	return slices.ContainsFunc(spans, func(s debuginfo.Span) bool { return s.File != nil && s.Line != 0 })
}

func TestLostPieceCostsOnlyItself(t *testing.T) {
	for name, c := range map[string]struct {
		commands []string
		damage   func(debugtest.Sections)
		error    string
	}{
		"missing .dwo": {commands: []string{clangSplit, link, "rm second.dwo"}, error: "second.dwo"},
		"stale .dwo":   {commands: []string{clangSplit, link, "cp first.dwo second.dwo"}, error: "second.dwo is from another build"},
		"entries":      {[]string{gcc}, func(s debugtest.Sections) { spoilSecond(s[".debug_info"], 100) }, ".debug_info is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			b := debugtest.Build(t, c.commands...)
			if c.damage != nil {
				c.damage(b.Debug)
			}
			data := b.Data()
			spans, err := spansOf(t, b, data, "_Z5scalei")
			if err == nil || !strings.Contains(err.Error(), c.error) || !hasLines(spans) {
				t.Errorf("the damaged unit gives %d spans and error %v", len(spans), err)
			}
			if spans, err = spansOf(t, b, data, "main"); err != nil || !hasLines(spans) || spans[0].Scope.Name != "main" {
				t.Errorf("the other unit gives %d spans and error %v", len(spans), err)
			}
		})
	}
}

// spoilSecond overwrites a section's second record from an offset on.
func spoilSecond(section []byte, from int) {
	rest := section[4+int(section[0])+int(section[1])<<8+from:]
	copy(rest, bytes.Repeat([]byte{0x7f}, len(rest)))
}

func TestMissingSupplementKeepsLines(t *testing.T) {
	b := debugtest.Build(t, gcc, "cp prog other", "dwz -m common prog other", "rm common")
	if spans, err := spansOf(t, b, b.Data(), "main"); err == nil || !strings.Contains(err.Error(), "common") || !hasLines(spans) {
		t.Errorf("%d spans, error %v", len(spans), err)
	}
}

func TestChecksumsAndLinkageNames(t *testing.T) {
	b := debugtest.Build(t, clang)
	spans, _ := spansOf(t, b, b.Data(), "_Z5scalei")
	source, err := os.ReadFile(spans[0].File.Path)
	if err != nil || !spans[0].File.HasMD5 || spans[0].File.MD5 != md5.Sum(source) {
		t.Errorf("%+v does not match its source: %v", spans[0].File, err)
	}
	if s := spans[0].Scope; s.Linkage != "_Z5scalei" || s.Decl.File != spans[0].File {
		t.Errorf("scope %+v", s)
	}
}

func TestFileCutShortWhileMapped(t *testing.T) {
	b := debugtest.Open(t, testenv.Recording("x86_64/symfs/opt/demo/workload"))
	path := filepath.Join(t.TempDir(), "info")
	if err := os.WriteFile(path, b.Debug[".debug_info"], 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := mapped.Open(path)
	if err != nil || os.Truncate(path, 0) != nil {
		t.Fatal("cannot set up", err)
	}
	b.Debug[".debug_info"] = file.Data
	data := b.Data()
	for range 2 {
		if _, err := spansOf(t, b, data, "main"); err == nil || !strings.Contains(err.Error(), mapped.ErrChanged.Error()) {
			t.Errorf("error %v", err)
		}
	}
}

// exercise asks everything of possibly damaged data, which must give ordered spans and come back.
func exercise(t *testing.T, data *debuginfo.Data) {
	spans, _ := data.Spans(0, everywhere)
	var previous debuginfo.Span
	for _, s := range spans {
		if s.Start < previous.End || s.End <= s.Start {
			t.Fatalf("%#x-%#x follows %#x", s.Start, s.End, previous.End)
		}
		if s.Scope != previous.Scope {
			if locals := new(debuginfo.Locals); locals.Read(data, s.Start, everywhere) {
				locals.Callee(s.Start, s.End)
				for _, b := range locals.Bindings[:min(len(locals.Bindings), 64)] {
					b.Type.Elem().Definition().Identity().Name()
				}
			}
		}
		previous = s
	}
	data.GlobalNamed("stats")
}

// inMemory is a binary's own sections and those of its one package of split units.
type inMemory struct{ debugtest.Sections }

func (m inMemory) Supplement(string, []byte) (debuginfo.Sections, error)  { return m, nil }
func (m inMemory) DWO(string, string, uint64) (debuginfo.Sections, error) { return m, nil }
func (m inMemory) DWP() (debuginfo.Sections, error)                       { return m, nil }

// patched returns DWARF with some bytes replaced, at an offset into the sections as if they were joined.
func patched(b *debugtest.Binary, offset uint, patch []byte) *debuginfo.Data {
	sections, total := maps.Clone(b.Debug), uint(0)
	for _, data := range sections {
		total += uint(len(data))
	}
	offset %= total
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		if data := bytes.Clone(sections[name]); offset < uint(len(data)) {
			copy(data[offset:], patch)
			sections[name] = data
			break
		}
		offset -= uint(len(sections[name]))
	}
	return debuginfo.New(sections, b.ByteOrder, inMemory{sections})
}

func damageSeeds(t testing.TB) []*debugtest.Binary {
	packaged := debugtest.Build(t, clangSplit+"-fdebug-types-section", link, "llvm-dwp-19 -e prog -o prog.dwp")
	split, err := debugtest.Read(packaged.Path + ".dwp")
	if err != nil {
		t.Fatal(err)
	}
	maps.Copy(packaged.Debug, split)
	return []*debugtest.Binary{
		packaged, debugtest.Build(t, gcc+"-gdwarf-4"),
		debugtest.Open(t, testenv.Recording("x86_64/symfs/opt/demo/workload")),
		debugtest.Open(t, testenv.Recording("s390x/symfs/opt/demo/workload")),
	}
}

func TestRandomDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, b := range damageSeeds(t) {
		for range 500 {
			patch := bytes.Repeat([]byte{[]byte{0, 1, 0x80, 0xff, byte(random.Uint32())}[random.IntN(5)]}, 1<<random.IntN(4))
			exercise(t, patched(b, random.Uint(), patch))
		}
	}
}

func FuzzDWARF(f *testing.F) {
	seeds := damageSeeds(f)
	for i := range seeds {
		f.Add(uint(i), uint(1000*i), []byte{0xff, 0})
	}
	f.Fuzz(func(t *testing.T, seed, offset uint, patch []byte) {
		exercise(t, patched(seeds[seed%uint(len(seeds))], offset, patch))
	})
}

func TestStructThatIsSaidToBeAnArrayOfItself(t *testing.T) {
	abbrevs := []byte{
		1, 0x11, 1, 0, 0, // compile_unit
		2, 0x13, 0, 0x03, 0x08, 0x3c, 0x19, 0, 0, // structure_type: name, declaration
		3, 0x13, 0, 0x03, 0x08, 0x69, 0x11, 0, 0, // structure_type: name, signature
		4, 0x01, 0, 0x49, 0x11, 0, 0, // array_type: type
		5, 0x34, 0, 0x03, 0x08, 0x49, 0x11, 0x02, 0x18, 0, 0, // variable: name, type, location
		0,
	}
	const declaration, array = 12, 19
	info := []byte{
		32, 0, 0, 0, 4, 0, 0, 0, 0, 0, 8, 1,
		2, 's', 0,
		3, 's', 0, array,
		4, declaration,
		5, 'v', 0, declaration, 9, 0x03, 0, 0x10, 0, 0, 0, 0, 0, 0,
		0,
	}
	data := debuginfo.New(inMemory{debugtest.Sections{".debug_abbrev": abbrevs, ".debug_info": info}}, binary.LittleEndian, nil)
	if g := data.Global(debuginfo.Static{Addr: 0x1000}); g != nil {
		t.Errorf("a variable of no known size holds an address: %+v", g)
	}
}
