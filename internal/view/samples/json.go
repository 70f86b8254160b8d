package samples

import (
	"encoding/hex"
	"strconv"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/script"
	"github.com/hotasm/hotasm/internal/view/json"
	"github.com/hotasm/hotasm/internal/view/spell"
	"github.com/hotasm/hotasm/perfdata"
)

// JSON is one object a line. Every member is written after a comma, and [enclose] turns the first into a brace.
type JSON struct{ Events []input.Event }

// enclose makes an object of the members that start at an index.
func enclose(dst []byte, start int) []byte {
	if len(dst) == start {
		return append(dst, "{}"...)
	}
	dst[start] = '{'
	return append(dst, '}')
}

// Describe implements [script.View]. A block has the members of each instruction, and other spots their own.
func (JSON) Describe(s *script.Spot) []string {
	f := s.Fields
	if s.Use == script.Straight {
		words := make([]string, len(s.Code))
		for i := range s.Code {
			words[i] = string(appendInsnMembers(nil, &s.Code[i], true, f.Has(script.BrStackInsnLen), f.Has(script.BrStackDisasm)))
		}
		return words
	}
	var dst []byte
	sym, symOff := f.Has(script.Sym), f.Has(script.SymOff)
	if s.Use == script.BranchEnd {
		sym, symOff = f.Has(script.BrStackSym), true
	}
	if sym && s.Function != nil {
		dst = json.AppendString(append(dst, `,"sym":`...), s.Name())
		if symOff {
			dst = spell.AppendDecimal(dst, `,"symoff":`, s.Within())
		}
	}
	if f.Has(script.DSO) && s.Binary.Kind != input.Unmapped {
		dst = json.AppendString(append(dst, `,"dso":`...), s.Binary.Path)
		if hasOffset(s) {
			dst = json.AppendAddress(append(dst, `,"dsoff":`...), s.Offset)
		}
	}
	if len(s.Frames) > 1 || len(s.Frames) > 0 && f.Has(script.SrcLine|script.SrcCode) {
		dst = json.AppendList(append(dst, `,"frames":`...), s.Frames, AppendFrame)
	}
	dst = json.AppendKnown(dst, `,"srccode":`, s.Source)
	if len(s.Code) > 0 {
		dst = appendInsnMembers(dst, &s.Code[0], f.Has(script.Insn), f.Has(script.InsnLen), f.Has(script.Disasm))
	}
	return []string{string(dst)}
}

// AppendFrame appends a source line as a JSON object.
func AppendFrame(dst []byte, frame resolve.Line) []byte {
	start := len(dst)
	dst = json.AppendKnown(dst, `,"function":`, frame.Function)
	if frame.File != nil {
		dst = spell.AppendDecimal(json.AppendString(append(dst, `,"file":`...), frame.File.Path), `,"line":`, uint64(frame.Line))
	}
	return enclose(dst, start)
}

func appendInsnMembers(dst []byte, in *script.Inst, bytes, length, text bool) []byte {
	if bytes {
		dst = append(hex.AppendEncode(append(dst, `,"insn":"`...), in.Bytes), '"')
	}
	if length {
		dst = spell.AppendDecimal(dst, `,"insnlen":`, uint64(len(in.Bytes)))
	}
	if text {
		dst = json.AppendString(append(dst, `,"disasm":`...), appendDisasm(nil, in))
	}
	return dst
}

// Append implements [script.View].
func (j JSON) Append(dst []byte, s *script.Sample) []byte {
	start, f := len(dst), s.Fields
	number := func(field script.Fields, key string, n int32) {
		if f.Has(field) {
			dst = json.AppendID(dst, key, n)
		}
	}
	if f.Has(script.Comm) {
		dst = json.AppendString(append(dst, `,"comm":`...), s.Comm)
	}
	number(script.PID, `,"pid":`, s.PID)
	number(script.TID, `,"tid":`, s.TID)
	number(script.CPU, `,"cpu":`, s.CPU)
	if f.Has(script.Time) {
		dst = appendSeconds(append(dst, `,"time":`...), s.Time, 0, true)
	}
	if f.Has(script.Period) {
		dst = spell.AppendDecimal(dst, `,"period":`, s.Period)
	}
	if f.Has(script.Event) {
		dst = json.AppendString(append(dst, `,"event":`...), j.Events[s.Event].Name)
	}
	if f.Has(script.Addr) {
		dst = json.AppendAddress(append(dst, `,"addr":`...), s.Data.Address)
		if s.Data.Spot != nil {
			dst = appendRef(append(dst, `,"data":`...), `{"addr":`, s.Data)
		}
	}
	if f.Has(script.Weight) {
		dst = spell.AppendDecimal(dst, `,"weight":`, s.Weight)
	}
	if f.Has(script.IP) {
		dst = json.AppendAddress(append(dst, `,"ip":`...), s.At.Address)
	}
	dst = append(dst, s.At.Words[0]...)
	if f.Has(script.Chain) {
		dst = json.AppendList(append(dst, `,"callchain":`...), s.Chain, func(dst []byte, r script.Ref) []byte { return appendRef(dst, `{"ip":`, r) })
	}
	if len(s.Branches) > 0 {
		dst = json.AppendList(append(dst, `,"brstack":`...), s.Branches, appendBranch)
	}
	if len(s.Blocks) > 0 {
		dst = json.AppendList(append(dst, `,"blocks":`...), s.Blocks, appendBlock)
	}
	return append(enclose(dst, start), '\n')
}

func appendRef(dst []byte, opening string, r script.Ref) []byte {
	dst = json.AppendAddress(append(dst, opening...), r.Address)
	if r.Spot != nil {
		dst = append(dst, r.Words[0]...)
	}
	return append(dst, '}')
}

func appendBranch(dst []byte, b script.Branch) []byte {
	dst = appendRef(dst, `{"from":{"ip":`, b.From)
	dst = appendRef(dst, `,"to":{"ip":`, b.To)
	return append(appendFlags(dst, b.Flags), '}')
}

func appendBlock(dst []byte, b script.Block) []byte {
	dst = append(dst, `{"instructions":[`...)
	for i, word := range b.Words {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(append(json.AppendAddress(append(dst, `{"ip":`...), b.Address+uint64(b.Code[i].Offset)), word...), '}')
	}
	return append(appendFlags(append(dst, ']'), b.Flags), '}')
}

func appendFlags(dst []byte, flags perfdata.BranchFlags) []byte {
	if flags&(perfdata.Predicted|perfdata.Mispredicted) != 0 {
		dst = strconv.AppendBool(append(dst, `,"mispredicted":`...), flags&perfdata.Predicted == 0)
	}
	if flags&perfdata.NotTaken != 0 {
		dst = append(dst, `,"taken":false`...)
	}
	dst = json.AppendFlag(dst, `,"in_transaction":`, flags&perfdata.InTransaction != 0)
	dst = json.AppendFlag(dst, `,"aborted":`, flags&perfdata.Aborted != 0)
	if flags.Cycles() > 0 {
		dst = spell.AppendDecimal(dst, `,"cycles":`, uint64(flags.Cycles()))
	}
	return json.AppendKnown(dst, `,"type":`, branchType(flags))
}
