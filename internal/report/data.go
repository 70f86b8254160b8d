package report

import (
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/profile"
)

// Data is what an instruction read or wrote.
type Data struct {
	// Type is "" if it is not known. Stack then marks a push, a pop or the like.
	Type        string
	Stack       bool
	FieldOffset uint64
	Field       string
	CacheLine   uint64
}

// data returns what a count at the placer's location is blamed on.
func (p *placer) data(count *profile.Count) (data Data) {
	cause, ok := p.cause(count)
	if !ok {
		return Data{}
	}
	access, img := p.body.Touched(cause, p.profile.Labels[count.Labels].Variable)
	if access.Type == nil {
		return Data{Stack: access.Miss == datatype.StackOperation}
	}
	data.Type = access.Name()
	if p.keys.has(1 << TypeOff) {
		data.FieldOffset, data.Field = access.Offset, access.Field()
	}
	if p.keys.has(1 << TypeLine) {
		data.CacheLine = access.Offset / datatype.CacheLine(img.Arch)
	}
	return data
}

// cause returns the instruction of the placer's body that is to blame for a count, unless there is no code.
func (p *placer) cause(count *profile.Count) (int, bool) {
	if p.Function == nil {
		return 0, false
	}
	if p.decoded != p.Function {
		p.decoded = p.Function
		if err := p.body.Decode(p.Function, p.profile.AppendExecuted(nil, p.profile.Around(count.Location))); err != nil {
			p.Function.Note("no data types: " + err.Error())
		}
	}
	i, ok := p.body.Index(p.Addr)
	if !ok {
		return 0, false
	}
	if p.sumsSource(p.profile) { // so the count is at its cause already
		return i, true
	}
	return p.Skid.Cause(&p.body, i, p.profile.Events[count.Event].Trigger, count.Exact), true
}
