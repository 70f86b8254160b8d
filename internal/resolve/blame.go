package resolve

import "github.com/hotasm/hotasm/internal/input"

// Skid says whether a sample is blamed on the instruction before the one that it was recorded at. An interrupt
// is taken once the slow instruction has finished, so it records the address of the next.
type Skid uint8

// The choices. A sample that the hardware marks exact is never moved.
const (
	SkidAuto Skid = iota // for timer events, where the distance is known to be one
	SkidNone
	SkidOne
)

// Shifts reports whether an event's samples are blamed on the instruction before.
func (s Skid) Shifts(trigger input.Trigger) bool {
	return s == SkidOne && trigger != input.Runtime || s == SkidAuto && trigger == input.Timer
}

// Cause returns the instruction to blame for a sample that was recorded at instruction i. It differs from i only
// where one instruction alone can have run before.
func (s Skid) Cause(b *Body, i int, trigger input.Trigger, exact bool) int {
	if exact || !s.Shifts(trigger) {
		return i
	}
	if previous, ok := b.Graph().Previous(i); ok {
		return previous
	}
	return i
}
