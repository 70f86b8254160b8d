package builtin

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
)

// The tests here read what an instruction does from objdump's text for it. They are in this package for its
// random words.

func atoi(text string) int64 {
	n, _ := strconv.ParseInt(text, 0, 64) // an absent number is zero
	return n
}

func checkEffects(t *testing.T, name string, judge func(mnemonic, operands string, e disasm.Effects) string) {
	t.Parallel()
	m := machines[slices.IndexFunc(machines, func(m machine) bool { return m.name == name })]
	insts, lines := m.listRandom(t)
	wrong, addr := map[string]string{}, disasm.Addr(0)
	for _, b := range insts {
		l := disasm.Decode(m.code(addr, b))
		text, _, _ := strings.Cut(lines[addr].Text, m.comment)
		mnemonic, operands, _ := strings.Cut(text, " ")
		// Beyond the built-in tables objdump also knows embedded processors, which reuse opcodes.
		if known := m.arch == disasm.ARM64 || filled(l.Code).Backend(0) != disasm.Raw; known && mnemonic[0] != '.' {
			e, _ := l.Effects(0)
			if fault := judge(mnemonic, operands, e); fault != "" {
				wrong[fault+" "+mnemonic] = text
			}
		}
		addr += disasm.Addr(len(b))
	}
	for _, kind := range slices.Sorted(maps.Keys(wrong)) {
		t.Errorf("%s: %s", kind, wrong[kind])
	}
}

func TestARM64EffectsMatchObjdump(t *testing.T) {
	var (
		register = regexp.MustCompile(`\b(?:[xw](\d+)|w?sp)\b`)
		memory   = regexp.MustCompile(`\[(?:x(\d+)|sp)(?:, #(-?\d+)|, [xw](\d+)(?:, \w+(?: #(\d))?)?)?\](!|, #(-?\d+)|, x)?`)
		noResult = regexp.MustCompile(`^(st|c[cb]|cm[np]p?$|cterm|tst|tbn?z|bl?r|ret|rmif|setf|wf[ei]t)`)
		// Copies, sets and tags have no one address to describe.
		opaque = regexp.MustCompile(`^(cpy|set|st2?g|stzgm|ldg)`)
		sve    = regexp.MustCompile(`\b[pz]\d|\bza`)
		atomic = regexp.MustCompile(`^(swp|ld(add|clr|eor|set|[su]m(ax|in)))`)
		widths = map[byte]uint8{'b': 1, 'h': 2, 's': 4, 'w': 4, 'd': 8, 'x': 8, 'q': 16}
	)
	number := func(text string) disasm.Reg {
		if text == "" {
			return 31
		}
		return disasm.Reg(atoi(text))
	}
	checkEffects(t, "arm64", func(mnemonic, operands string, e disasm.Effects) string {
		scalable := sve.MatchString(operands)
		var named disasm.RegSet
		result := 0 // where the register that is written starts
		if atomic.MatchString(mnemonic) {
			result = strings.Index(operands, " ") + 1
		}
		for _, at := range register.FindAllStringSubmatchIndex(operands, -1) {
			r := number(operands[max(0, at[2]):max(0, at[3])])
			if named = named.With(r); at[0] == result && !noResult.MatchString(mnemonic) && !e.Writes.Has(r) {
				return "missed write"
			}
		}
		if named&^(e.Reads|e.Writes) != 0 && !strings.Contains(operands, "za") && mnemonic != "psel" {
			return "missed register"
		}
		m := memory.FindStringSubmatch(operands)
		switch {
		case m == nil:
			return ""
		case m[5] != "" && !e.Writes.Has(number(m[1])):
			return "missed update"
		case e.Access == 0:
			if !opaque.MatchString(mnemonic) {
				return "missed access"
			}
			return ""
		case e.Mem.Base != number(m[1]):
			return "base"
		case strings.HasPrefix(mnemonic, "st") && e.Access&disasm.Write == 0, strings.HasPrefix(mnemonic, "ld") && e.Access&disasm.Read == 0:
			return "direction"
		case scalable && (m[2] != "" || strings.Contains(operands, "za")):
			return ""
		case e.Mem.Disp != atoi(m[2]):
			return "displacement"
		case m[3] != "" && (e.Mem.Index != number(m[3]) || e.Mem.Scale != 1<<atoi(m[4])):
			return "index"
		case m[5] == "!" && e.Step != atoi(m[2]), m[5] != "!" && e.Step != atoi(m[6]):
			return "step"
		case (mnemonic == "ldr" || mnemonic == "str") && !scalable && e.Width != widths[operands[0]],
			(mnemonic == "ldp" || mnemonic == "stp") && e.Width != 2*widths[operands[0]]:
			return "width"
		}
		return ""
	})
}

func TestPPC64EffectsMatchObjdump(t *testing.T) {
	var (
		register = regexp.MustCompile(`\br(\d+)\b`)
		noResult = regexp.MustCompile(`^(p?st|cmpl?[wd]|t[wd]|mt|dcb|tabort)`)
		access   = regexp.MustCompile(`^p?(?:l([bhwd]|f[sd])[za]?|st([bhwd]|f[sd]))(u?)(x?)$`)
		move     = regexp.MustCompile(`^(mr|x?ori)`)
		load     = regexp.MustCompile(`^p?l([bhdfx]|w[azb]|v[ex])`)
		address  = regexp.MustCompile(`,(?:(-?\d+)\((r?\d+)\)|(r?\d+),(r\d+))$`)
		widths   = map[string]uint8{"b": 1, "h": 2, "w": 4, "d": 8, "fs": 4, "fd": 8}
	)
	number := func(text string) disasm.Reg {
		if text == "0" {
			return disasm.NoReg
		}
		return disasm.Reg(atoi(text[1:]))
	}
	checkEffects(t, "ppc64le", func(mnemonic, operands string, e disasm.Effects) string {
		var named, written disasm.RegSet
		for i, r := range register.FindAllString(operands, -1) {
			if named = named.With(number(r)); i == 0 && operands[0] == 'r' && !noResult.MatchString(mnemonic) {
				written = named
			}
		}
		if e.Reads|e.Writes == 0 && named&(named-1) == 0 && move.MatchString(mnemonic) {
			return "" // a move to itself
		}
		a, m := access.FindStringSubmatch(mnemonic), address.FindStringSubmatch(operands)
		if a != nil && a[3] == "u" {
			written = written.With(number(m[2] + m[3]))
		}
		switch {
		case e.Writes != written && !strings.HasPrefix(mnemonic, "sc"):
			return "writes"
		case named&^(e.Reads|e.Writes) != 0:
			return "missed register"
		case load.MatchString(mnemonic) && e.Access != disasm.Read,
			strings.HasPrefix(strings.TrimPrefix(mnemonic, "p"), "st") && e.Access != disasm.Write:
			return "direction"
		case a != nil && e.Width != widths[a[1]+a[2]]:
			return "width"
		case e.Access == 0 || m == nil:
		case m[2] != "" && (e.Mem.Base != number(m[2]) || e.Mem.Disp != atoi(m[1])):
			return "displaced address"
		case a != nil && m[3] != "" && disasm.RegSet(0).With(e.Mem.Base).With(e.Mem.Index) != disasm.RegSet(0).With(number(m[3])).With(number(m[4])):
			return "indexed address"
		case a != nil && a[3] == "u" && e.Step != e.Mem.Disp:
			return "step"
		}
		return ""
	})
}
