package samples

import (
	"fmt"
	"strings"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/script"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// The words of a sampled spot.
const (
	placeWord = iota
	insnWord
	sourceWord
)

// Describe implements [script.View]. A frame has the rest of a line for each function that it is in, and a block
// is as [Text.describeBlock] says. Other spots have one word.
func (t *Text) Describe(s *script.Spot) []string {
	var buf [256]byte
	switch s.Use {
	case script.Sampled:
		words := []string{placeWord: "", insnWord: string(appendInsn(buf[:0], s)), sourceWord: ""}
		if !s.Fields.Has(script.Chain) {
			words[placeWord] = string(t.appendSrcLine(t.appendDSO(appendSym(buf[:0], s, name(s)), s), s, 0))
		}
		if s.Source != "" {
			parts := strings.Split(s.Source, "\t")
			for i, part := range parts {
				parts[i] = printable.String(part)
			}
			words[sourceWord] = fmt.Sprintf("|%-8d %s\n", s.Frames[0].Line, strings.Join(parts, "\t"))
		}
		return words
	case script.Frame, script.Return:
		last := max(0, len(s.Frames)-1)
		words := make([]string, 0, last+1)
		for depth, f := range s.Frames[:last] {
			words = append(words, string(append(t.appendSrcLine(appendSym(buf[:0], s, f.Function), s, depth), " (inlined)\n"...)))
		}
		return append(words, string(append(t.appendSrcLine(t.appendDSO(appendSym(buf[:0], s, name(s)), s), s, last), '\n')))
	case script.Accessed:
		return []string{string(t.appendDSO(appendSym(buf[:0], s, name(s)), s))}
	case script.BranchEnd:
		return []string{string(t.appendBranchEnd(buf[:0], s))}
	}
	return t.describeBlock(s)
}

// name returns "" for a function of stripped code, so that readers of the layout see it as unknown.
func name(s *script.Spot) string {
	if s.Function == nil || s.Function.Symbol.Name == "" {
		return ""
	}
	return s.Name()
}

func appendSym(dst []byte, s *script.Spot, name string) []byte {
	if !s.Fields.Has(script.Sym) {
		return dst
	}
	return appendName(append(dst, ' '), s, name, s.Fields.Has(script.SymOff))
}

func appendName(dst []byte, s *script.Spot, name string, withOffset bool) []byte {
	if name == "" {
		return append(dst, "[unknown]"...)
	}
	dst = printable.Append(dst, name)
	if withOffset && s.Function != nil {
		dst = appendHex(dst, "+0x", s.Within())
	}
	return dst
}

func (t *Text) appendDSO(dst []byte, s *script.Spot) []byte {
	if !s.Fields.Has(script.DSO) {
		return dst
	}
	path := s.Binary.Path
	switch found := s.Image != nil && s.Image.File != ""; {
	case s.Binary.Kind == input.Kernel && t.KernelPath && found:
		path = s.Image.File
	case s.Binary.Kind == input.Module && !found:
		path = resolve.ShortName(s.Binary.Object)
	}
	dst = printable.Append(append(dst, " ("...), path)
	if hasOffset(s) {
		dst = appendHex(dst, "+0x", uint64(s.Offset))
	}
	return append(dst, ')')
}

// hasOffset reports whether dsoff applies: perf gives it for what processes map.
func hasOffset(s *script.Spot) bool {
	kind := s.Binary.Kind
	return s.Fields.Has(script.DSOOff) && (kind == input.File || kind == input.Vdso || kind == input.Anonymous || kind == input.JIT)
}

func (t *Text) appendSrcLine(dst []byte, s *script.Spot, depth int) []byte {
	switch {
	case !s.Fields.Has(script.SrcLine) || s.Binary.Kind == input.Unmapped:
		return dst
	case depth < len(s.Frames) && s.Frames[depth].File != nil:
		return t.appendPos(append(dst, "\n  "...), s.Frames[depth].Pos)
	}
	return printable.Append(append(dst, "\n  "...), s.Bare())
}

func (t *Text) appendPos(dst []byte, pos debuginfo.Pos) []byte {
	return spell.AppendDecimal(append(dst, spell.Path(pos.File.Path, t.FullPaths)...), ":", uint64(pos.Line))
}

func appendInsn(dst []byte, s *script.Spot) []byte {
	var in script.Inst
	if len(s.Code) > 0 {
		in = s.Code[0]
	}
	if s.Fields.Has(script.InsnLen) {
		dst = spell.AppendDecimal(dst, " ilen: ", uint64(len(in.Bytes)))
	}
	if s.Fields.Has(script.Insn) && in.Bytes != nil {
		dst = appendBytes(append(dst, " insn: "...), in.Bytes)
	}
	if s.Fields.Has(script.Disasm) && in.Bytes != nil {
		dst = appendDisasm(append(dst, "\t\t"...), &in)
	}
	return dst
}

func appendBytes(dst, bytes []byte) []byte {
	const digits = "0123456789abcdef"
	for _, b := range bytes {
		dst = append(dst, digits[b>>4], digits[b&15], ' ')
	}
	return dst[:len(dst)-1]
}

func appendDisasm(dst []byte, in *script.Inst) []byte {
	if in.Text == "" {
		return appendBytes(dst, in.Bytes)
	}
	return append(dst, in.Text...)
}
