package listing

import (
	"iter"

	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/profile"
)

// Remark is something to say of an instruction besides its figures: a [DataUse], a [*BranchStats], a [Cause], a
// [Constant], a [DeadEnd], a [LoopCost], a [Position], a [Backend] or a [*Finding]. Each view chooses the kinds that it
// shows, and none works one out.
type Remark interface{ Kind() RemarkKind }

// RemarkKind names a type of remark.
type RemarkKind uint8

// The kinds of remark.
const (
	DataRemark RemarkKind = iota
	BranchRemark
	CauseRemark
	ConstantRemark
	DeadEndRemark
	LoopRemark
	PositionRemark
	BackendRemark
	FindingRemark
)

// The remarks.
type (
	// DataUse is what the instruction reads or writes, where that has a type or is part of keeping the stack.
	DataUse struct{ *datatype.Access }
	// LoopCost is that of the loop which the instruction heads, with the loops inside it.
	LoopCost profile.Costs
	// Position is the instruction's innermost source line.
	Position struct{ *SourceFrame }
	// Backend names the disassembler that gave the instruction its text.
	Backend string
)

// Kind implements [Remark].
func (DataUse) Kind() RemarkKind { return DataRemark }

// Kind implements [Remark].
func (*BranchStats) Kind() RemarkKind { return BranchRemark }

// Kind implements [Remark].
func (LoopCost) Kind() RemarkKind { return LoopRemark }

// Kind implements [Remark].
func (Position) Kind() RemarkKind { return PositionRemark }

// Kind implements [Remark].
func (Backend) Kind() RemarkKind { return BackendRemark }

// Remarks yields what there is to say of instruction i, in the order of the kinds.
func (f *Function) Remarks(i int, kinds ...RemarkKind) iter.Seq[Remark] {
	return func(yield func(Remark) bool) {
		for _, kind := range kinds {
			if remark := f.Remark(i, kind); remark != nil && !yield(remark) {
				return
			}
		}
	}
}

// Remark returns what there is to say of instruction i of one kind, or nil.
func (f *Function) Remark(i int, kind RemarkKind) Remark {
	switch kind {
	case DataRemark:
		if access := f.Access(i); access.Type != nil || access.Miss == datatype.StackOperation || access.Miss == datatype.StackCanary {
			return DataUse{access}
		}
	case BranchRemark:
		if stats := f.Stats(i).Branch; stats != nil {
			return stats
		}
	case CauseRemark:
		return f.causeRemark(i)
	case ConstantRemark:
		return f.constantRemark(i)
	case DeadEndRemark:
		return f.deadEndRemark(i)
	case LoopRemark:
		g := f.Graph()
		if loop := g.LoopOf(i); loop >= 0 && g.Blocks[g.Loops[loop].Header].First == i && f.LoopCosts()[loop] != nil {
			return LoopCost(f.LoopCosts()[loop])
		}
	case PositionRemark:
		if frame := f.Frame(i); frame != nil {
			return Position{frame}
		}
	case FindingRemark:
		if finding := f.Finding(i); finding != nil {
			return finding
		}
	case BackendRemark:
		return Backend(f.Backend(i))
	}
	return nil
}
