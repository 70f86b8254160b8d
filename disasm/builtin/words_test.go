package builtin

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/objdumptest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// machine is an architecture, and how its objdump is called and read.
type machine struct {
	name    string
	arch    disasm.Arch
	triple  string // of the C library
	tools   string // the prefix of objdump
	comment string
	// flows tells the flow from objdump's text: its groups, in the order of flowGroups, are tried in turn.
	flows string
}

var flowGroups = []struct {
	flow        disasm.Flow
	conditional bool
}{
	{disasm.Next, false}, {disasm.Stop, false}, {disasm.Return, false}, {disasm.Return, true},
	{disasm.Call, false}, {disasm.Call, true}, {disasm.Jump, false}, {disasm.Jump, true},
}

const (
	never    = `\b\B`
	ppcWhen  = `(?:lt|gt|eq|so|ge|le|ne|ns|dn?z[tf]?|c)`
	s390When = `(?:n?(?:o|h|l|e|le|he|lh))`
	armWhen  = `(?:eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)`
	armFlow  = `(` + never + `)|(udf .*)|(bx lr|pop .*pc}|ldmia.w sp.*pc})|((?:bx` + armWhen + ` lr|pop` + armWhen + ` .*pc}))|(blx? .*)|(blx?` + armWhen + ` .*)|` +
		`((?:bx?(?:\.[nw])?|tb[bh]) .*)|((?:(?:bx?|tb[bh])` + armWhen + `(?:\.[nw])?|cbn?z) .*)`
	ppc64Flow = `(` + never + `)|(trap|t[wd]ui? .*)|(blr)|(b` + ppcWhen + `lr[+-]?(?: .*)?)|(bla? .*|bcla? 20,.*|bctrl|blrl)|` +
		`(b` + ppcWhen + `(?:lr|ctr)?la?[+-]?(?: .*)?)|(ba? .*|bca? 20,.*|bctr)|(b` + ppcWhen + `(?:ctr|a)?[+-]?(?: .*)?)`
)

var machines = []machine{
	{"arm64", disasm.ARM64, "aarch64-linux-gnu", "aarch64-linux-gnu", " //",
		`(` + never + `)|((?:udf|brk|hlt) .*)|(e?ret(?:a[ab]| .*)?|drps)|(` + never + `)|(blr?(?:a[ab]z?)? .*)|(` + never + `)|` +
			`((?:br?(?:a[ab]z?)?|bc?\.(?:al|nv)) .*)|((?:bc?\...|[ct]bn?z) .*)`},
	{"ppc64le", disasm.PPC64LE, "powerpc64le-linux-gnu", "powerpc64le-linux-gnu", " #", ppc64Flow},
	{"ppc64", disasm.PPC64, "powerpc64-linux-gnu", "powerpc64le-linux-gnu", " #", ppc64Flow},
	{"s390x", disasm.S390X, "s390x-linux-gnu", "s390x-linux-gnu", " #",
		`(b\w*r (?:.*,)?%r0)|(` + never + `)|(br %r14)|(b` + s390When + `r %r14)|((?:brasl?|basr?|balr?) .*)|(` + never + `)|((?:jg?|br?) .*)|` +
			`((?:jg?` + s390When + `|b` + s390When + `r?|brct[gh]?|bctg?r?|br?x(?:h|le?)g?|cl?g?[ri][jb]\w*) .*)`},
	{"arm", disasm.ARM, "arm-linux-gnueabi", "arm-linux-gnueabihf", " @", armFlow},
	{"thumb", disasm.ARM, "arm-linux-gnueabihf", "arm-linux-gnueabihf", " @", armFlow},
	{"riscv64", disasm.RISCV64, "riscv64-linux-gnu", "riscv64-linux-gnu", " #",
		`(` + never + `)|(unimp|ebreak)|([sm]?ret)|(` + never + `)|(jalr? .*)|(` + never + `)|(jr? .*)|(b(?:eq|ne|lt|ge|le|gt)[uz]? .*)`},
}

func (m machine) objdump() string { return m.tools + "-objdump" }

func (m machine) library(t testing.TB, name string) string {
	return testenv.File(t, "/usr/"+m.triple+"/lib/"+name)
}

func filled(code disasm.Code) *disasm.Listing {
	l := disasm.Decode(code)
	_ = disasm.Chain{Backends: []disasm.Backend{Backend{}}}.Fill(l) // the built-in backend never fails
	return l
}

// comparison gathers the differences from objdump, one example for each mnemonic.
type comparison struct {
	machine
	flow           *regexp.Regexp
	known, spelled int
	wrong          map[string]string
	declined       map[string]int
}

func (m machine) compare() *comparison {
	return &comparison{machine: m, flow: regexp.MustCompile(`^(?:` + m.flows + `)$`), wrong: map[string]string{}, declined: map[string]int{}}
}

// spelling returns the text of instruction i as objdump lays it out.
func spelling(l *disasm.Listing, i int) string {
	mnemonic, operands := l.Text(i)
	text := string(mnemonic) + " " + string(operands)
	if in := l.Insts[i]; in.Ref == disasm.Branch {
		text += strconv.FormatUint(uint64(in.Target), 16)
	}
	return strings.TrimSpace(text)
}

// misread matches Thumb's loads of a literal at some negative offsets, which objdump takes for unprivileged ones.
var misread = regexp.MustCompile(`^ldrs?[bh]?t\w* \w+, \[pc, #-`)

func (c *comparison) inst(l *disasm.Listing, i int, line objdumptest.Line) {
	in := l.Insts[i]
	want, comment, _ := strings.Cut(line.Text, c.comment)
	want, _, _ = strings.Cut(want, " <")
	mnemonic, _, _ := strings.Cut(want, " ")
	fail := func(what string) {
		c.wrong[what+" "+mnemonic] = fmt.Sprintf("%x at %x: got %q %+v, want %q", l.Encoding(i), in.Addr, spelling(l, i), in, line.Text)
	}
	if misread.MatchString(want) {
		return
	}
	spelled := l.Backend(i) != disasm.Raw
	if mnemonic == "" || mnemonic == "@" || mnemonic[0] == '.' { // objdump knows no such instruction
		if spelled {
			mnemonic, _, _ = strings.Cut(spelling(l, i), " ")
			fail("invented")
		}
		return
	}
	if c.known++; int(in.Len) != line.Len {
		fail("length")
	}
	if !spelled {
		c.declined[mnemonic]++
	} else if c.spelled++; !sameText(spelling(l, i), want) {
		fail("text")
	}
	if in.Ref == disasm.Branch && !strings.HasSuffix(want, strconv.FormatUint(uint64(in.Target), 16)) {
		fail("target")
	}
	if noted, _, _ := strings.Cut(strings.TrimLeft(comment, " ("), " "); in.Ref == disasm.Operand && !strings.Contains(want, " pc, #") {
		if addr, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSuffix(noted, ")"), "0x"), 16, 64); err == nil && disasm.Addr(addr) != in.Target {
			fail("operand")
		}
	}
	if spelled && !c.sameFlow(in, want) {
		fail("flow")
	}
}

// sameText allows for the 0x that objdump puts before an address that has no symbol.
func sameText(got, want string) bool {
	at := strings.LastIndex(want, "0x")
	return got == want || at >= 0 && got == want[:at]+want[at+2:]
}

func (c *comparison) sameFlow(in disasm.Inst, text string) bool {
	if strings.HasPrefix(text, "bcl 20,4*cr7+so,") { // reads the program counter, and may skip some data
		return !in.Conditional && in.Flow == map[bool]disasm.Flow{true: disasm.Next, false: disasm.Jump}[in.Target == in.End()]
	}
	groups := c.flow.FindStringSubmatch(text)
	if groups == nil {
		// On Arm, any instruction that names the PC may branch. TestWordFlow, in package disasm, has those.
		return in.Flow == disasm.Next || c.arch == disasm.ARM && strings.Contains(text, "pc")
	}
	want := flowGroups[slices.IndexFunc(groups[1:], func(s string) bool { return s != "" })]
	return in.Flow == want.flow && in.Conditional == want.conditional
}

func (c *comparison) listing(l *disasm.Listing, lines objdumptest.Lines) {
	for i, in := range l.Insts {
		// objdump loses step for a moment after data that it takes for instructions.
		if line, found := lines[in.Addr]; found && in.Mode != disasm.Data {
			c.inst(l, i, line)
		}
	}
}

// report fails the test for each difference, and if less than a percentage of objdump's instructions have text.
func (c *comparison) report(t *testing.T, percent float64) {
	t.Helper()
	for _, kind := range slices.Sorted(maps.Keys(c.wrong)) {
		t.Errorf("%s: %s", kind, c.wrong[kind])
	}
	got := 100 * float64(c.spelled) / float64(max(1, c.known))
	if t.Logf("%.3f%% of %d instructions have text", got, c.known); got < percent {
		t.Errorf("want %v%%; declined: %v", percent, c.declined)
	}
}

// code returns bytes as code of the machine.
func (m machine) code(addr disasm.Addr, b []byte) disasm.Code {
	code := disasm.Code{Arch: m.arch, Addr: addr, Bytes: b}
	if m.name == "thumb" {
		code.Marks = []disasm.Mark{{Mode: disasm.Thumb}}
	}
	return code
}

// listARM lists stripped code. objdump would take literal pools for instructions, and lose track of IT blocks
// after them, so it is given zeros in their place.
func (m machine) listARM(t *testing.T, b []byte) (*disasm.Listing, objdumptest.Lines) {
	l, blanked := filled(m.code(0, b)), slices.Clone(b)
	for i, in := range l.Insts {
		if in.Mode == disasm.Data || in.Len == 2 && l.Backend(i) == disasm.Raw {
			clear(blanked[in.Addr:in.End()])
		}
	}
	return l, m.listRaw(t, nil, blanked)
}

func TestCrossLibrariesMatchObjdump(t *testing.T) {
	for _, m := range machines {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			c := m.compare()
			for _, name := range []string{"libc.so.6", "libm.so.6"} {
				path := m.library(t, name)
				if code := objdumptest.Text(t, path); m.arch == disasm.ARM {
					c.listing(m.listARM(t, code.Bytes))
				} else {
					c.listing(filled(code), objdumptest.File(t, m.objdump(), path, "-j", ".text"))
				}
			}
			c.report(t, 99.9)
		})
	}
}
