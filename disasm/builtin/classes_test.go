package builtin

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
)

// arm64Classes has the mnemonics of each class that is easy to tell by name.
var arm64Classes = map[disasm.Class]string{
	disasm.Divide:      `[suf]div`,
	disasm.SquareRoot:  `fsqrt`,
	disasm.Add:         `adds?|adcs?|faddp?|addv|[su]add[lw]2?`,
	disasm.Subtract:    `subs?|sbcs?|fsub|[su]sub[lw]2?`,
	disasm.Multiply:    `f?mul|fnmul|[su]mul[lh]2?`,
	disasm.MultiplyAdd: `m(add|sub)|fn?m(add|sub)|f?ml[as]|[su]m(add|sub)l|[su]dot`,
	disasm.Compare:     `c?cm[np]|tst|fc?cmpe?|f?cm(eq|g[et]|l[et]|h[is])`,
	disasm.Choose:      `f?csel|cs(inc|inv|neg|et|etm)|bsl|bi[tf]`,
	disasm.Convert:     `[su]cvtf|fcvt[a-z]*2?|frint[a-z]`,
	disasm.And:         `ands?`,
	disasm.Xor:         `eor`,
	disasm.Shift:       `ls[lr]|asr|ror|[su]shr|shl`,
	disasm.MinMax:      `fm(in|ax)(nm)?[pv]?`,
	disasm.Shuffle:     `zip[12]|uzp[12]|trn[12]|tb[lx]|ext|dup`,
	disasm.Move:        `ld[rp]|st[rp]|ldrs?[bhw]|movi|fmov|ld[1-4]`,
	disasm.Prefetch:    `prfu?m`,
	disasm.Fence:       `dmb`,
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(` + pattern + `)$`) }

func TestARM64OperationsMatchObjdump(t *testing.T) {
	var (
		vector      = regexp.MustCompile(`\b[vqdshb](\d+)\b`)
		scalable    = regexp.MustCompile(`\b[pz]n?\d|\bza|\bzt|mul |\b(vl|pow)\d`)
		last        = regexp.MustCompile(`, \w(\d+)[.\w]*$`)
		noResult    = whole(`st.*|fc?cmpe?`)
		writesFlags = whole(`(add|sub|adc|sbc|and|bic|neg|ngc|subp)s|c?cm[np]|cmpp|tst|fc?cmpe?|rmif|setf\d+|fjcvtzs`)
		readsFlags  = whole(`bc?\..*|(adc|sbc|ngc)s?|f?ccm[np]e?|f?csel|cs(inc|inv|neg|et|etm)|c(inc|inv|neg)|rmif|setf\d+`)
		atomic      = whole(`(cas|swp|(ld|st)(add|clr|eor|set|[su]m(ax|in))|lda?x[rp]|stl?x[rp]).*`)
		signed      = whole(`ld(r|ur|tr|apur|p)s[bhw]`)
		accumulates = whole(`f?ml[as]|[su]ml[as]l2?|[su]dot|bsl|bi[tf]|[su]r?sra|tbx|[su]adalp|xtn2|s[lr]i`)
		arrangement = regexp.MustCompile(`^v\d+\.(\d+)([bhsd]),`)
		sizes       = map[byte]int64{'b': 1, 'h': 2, 's': 4, 'w': 4, 'd': 8, 'x': 8}
		classes     = map[disasm.Class]*regexp.Regexp{}
	)
	for class, pattern := range arm64Classes {
		classes[class] = whole(pattern)
	}
	checkEffects(t, "arm64", func(mnemonic, operands string, e disasm.Effects) string {
		if scalable.MatchString(operands) || e.Packed && e.Size == 0 || mnemonic == "msr" || mnemonic == "mrs" || operands == "" {
			return ""
		}
		for class, names := range classes {
			if names.MatchString(mnemonic) && e.Class != class && !strings.Contains(operands, "zr") && !strings.HasSuffix(operands, " #0") {
				return "class " + e.Class.String()
			}
		}
		var named, written disasm.VectorSet
		for _, at := range vector.FindAllStringSubmatchIndex(operands, -1) {
			if e.Mem.Relative && at[0] > 0 || e.VectorReads|e.VectorWrites == 0 && at[0] > 0 && !strings.Contains(operands, ",") {
				continue // an address in hexadecimal
			}
			reg := disasm.VectorSet(1) << atoi(operands[at[2]:at[3]])
			if strings.HasPrefix(mnemonic, "ld") || at[0] == 0 && !noResult.MatchString(mnemonic) {
				written |= reg
			} else {
				named |= reg
			}
		}
		exact := e.Access == 0 && !strings.ContainsAny(operands, "[{") && e.Class != disasm.Unclassified
		_, constant, _ := strings.Cut(operands, "#")
		immediate, _ := strconv.ParseUint(constant, 0, 64)
		switch {
		case written&^e.VectorWrites != 0, exact && written != e.VectorWrites:
			return "vectors written"
		case named&^e.VectorReads != 0, exact && e.VectorReads&^(named|written) != 0:
			return "vectors read"
		case accumulates.MatchString(mnemonic) && written&^e.VectorReads != 0:
			return "accumulator"
		case writesFlags.MatchString(mnemonic) != e.WritesFlags, readsFlags.MatchString(mnemonic) != e.ReadsFlags:
			return "flags"
		case atomic.MatchString(mnemonic) != e.Atomic:
			return "atomic"
		case e.Op == disasm.Load && signed.MatchString(mnemonic) != e.Signed:
			return "sign"
		case (mnemonic == "and" || mnemonic == "cmp") && e.HasImmediate && immediate != 0 && uint64(e.Immediate) != immediate:
			return "immediate"
		case e.Class == disasm.Divide && !strings.HasSuffix(operands, "zr") &&
			uint64(e.Divisor)|uint64(e.VectorDivisor) != 1<<atoi(last.FindStringSubmatch(operands)[1]):
			return "divisor"
		case mnemonic != "add" && mnemonic != "fadd" && mnemonic != "fdiv" && mnemonic != "udiv":
		case e.Float != (mnemonic[0] == 'f'):
			return "float"
		case operands[0] == 'v':
			if m := arrangement.FindStringSubmatch(operands); !e.Packed || int64(e.Size) != atoi(m[1])*sizes[m[2][0]] {
				return "size of the vector"
			}
		case !strings.HasPrefix(operands, "sp") && (e.Packed || int64(e.Size) != sizes[operands[0]]):
			return "size"
		}
		return ""
	})
}
