package text

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/explain"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// How much of an explanation is shown unless all is asked for.
const (
	fewFindings   = 10
	fewEvidence   = 4
	fewRemainders = 5
)

const findingIndent = "        "

// WriteExplanation writes the findings, and then what is left unexplained.
func WriteExplanation(w io.Writer, x *explain.Explanation, style Style, all bool) error {
	var dst []byte
	for n, f := range x.Findings {
		if n == fewFindings && !all {
			var rest float64
			for _, f := range x.Findings[n:] {
				rest += f.Percent
			}
			dst = fmt.Appendf(dst, "%5.1f%%  in %d more findings, which -v lists\n\n", rest, len(x.Findings)-n)
			break
		}
		dst = append(style.appendFinding(dst, f, all), '\n')
	}
	_, err := w.Write(style.appendUnexplained(dst, x, all))
	return err
}

func (s *Style) appendFinding(dst []byte, f *listing.Finding, all bool) []byte {
	dst = s.paint(fmt.Appendf(dst, "%5.1f%%", f.Percent), len(dst), heatInk(f.Percent))
	dst = append(dst, "  "...)
	dst = s.paint(append(dst, spell.FindingKind(f)...), len(dst), bold)
	dst = fmt.Appendf(dst, "  %s\n", spell.FindingPlace(f, s.FullPaths))
	if source := strings.TrimSpace(f.Source); source != "" {
		dst = append(s.paint(printable.Append(dst, findingIndent+source), len(dst), cyan), '\n')
	}
	for n, e := range f.Evidence {
		if n == fewEvidence && !all {
			break
		}
		from := len(dst)
		dst = fmt.Appendf(dst, "%s  %x:  ", findingIndent, e.Address().Addr)
		dst = spell.Asm{Pad: true}.Append(dst, e.Function, e.Index)
		if !e.IsBeside(f.Origin) {
			dst = append(append(dst, "  in "...), short.Alone(e.Name())...)
		}
		dst = append(s.paint(dst, from, faint), '\n')
	}
	return fmt.Appendf(dst, "%s%s\n%s%s\n", findingIndent, printable.String(f.Text), findingIndent, f.Advice)
}

func (s *Style) appendUnexplained(dst []byte, x *explain.Explanation, all bool) []byte {
	var total profile.Costs
	for _, r := range x.Unexplained {
		total.Add(r.Costs)
	}
	if total.Samples() == 0 {
		return dst
	}
	dst = fmt.Appendf(dst, "%5.1f%%  ", x.Share(total, x.Event))
	dst = append(s.paint(append(dst, "unexplained"...), len(dst), bold), '\n')
	for n, r := range x.Unexplained {
		if n == fewRemainders && !all {
			return fmt.Appendf(dst, "%s        and %d more, which -v lists\n", findingIndent, len(x.Unexplained)-n)
		}
		name := cmp.Or(r.Function, "no function, in "+filepath.Base(r.Image))
		dst = fmt.Appendf(dst, "%s%5.1f%%  %s\n", findingIndent, x.Share(r.Costs, x.Event), short.Alone(name))
	}
	return dst
}

// WriteLoop writes a loop as a source file for llvm-mca, which runs straight through it and follows no branch.
func WriteLoop(w io.Writer, loop *explain.Loop, syntax disasm.Syntax) error {
	comment := "#"
	if loop.Arch == disasm.ARM64 {
		comment = "//"
	}
	dst := fmt.Appendf(nil, "%s The loop at %#x in %s, for %s, with %.1f%% of the samples\n",
		comment, loop.Insts[loop.Pass[0]].Addr, spell.Title(loop.Entry), loop.Arch, loop.Percent)
	if syntax == disasm.Intel && (loop.Arch == disasm.AMD64 || loop.Arch == disasm.I386) {
		dst = append(dst, ".intel_syntax noprefix\n"...)
	}
	dst = append(dst, ".Lloop:\n"...)
	for _, i := range loop.Pass {
		dst = append(dst, '\t')
		if loop.Backend(i) == disasm.Raw {
			dst = append(dst, comment+" "...)
		}
		mnemonic, operands := loop.Text(i)
		dst = append(append(append(dst, mnemonic...), '\t'), operands...)
		if loop.Insts[i].Ref == disasm.Branch {
			dst = append(dst, ".Lloop"...)
		}
		dst = append(dst, '\n')
	}
	_, err := w.Write(dst)
	return err
}
