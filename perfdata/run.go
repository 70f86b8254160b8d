package perfdata

import "time"

// Run is one run of a recorded command, or the stretch for which running processes were followed.
type Run struct {
	// Start and End are on the clock of the records. The run's samples lie between them.
	Start, End uint64
	// Timed says that User and System are known, which they are not for a recording of whole CPUs.
	Timed bool
	// User and System are the processor time that the run took, whether or not it was sampled.
	User, System time.Duration
	// Status is the exit status as a shell gives it, or [Unfinished].
	Status int32
}

// Unfinished is the status of a run that was still going on when the recording ended, or that was not a command's.
const Unfinished = -1

const runSize = 40

// Elapsed returns how long the run took by the clock.
func (r Run) Elapsed() time.Duration { return time.Duration(r.End - r.Start) }

func (r *Run) code(c *codec) {
	timed := bit(r.Timed)
	u64(c, &r.Start)
	u64(c, &r.End)
	u64(c, &r.User)
	u64(c, &r.System)
	u32(c, &r.Status)
	u32(c, &timed)
	r.Timed = timed&1 != 0
}
