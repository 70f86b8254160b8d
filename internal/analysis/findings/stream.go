package findings

import "slices"

// stream is the accesses of a loop that move together, a constant distance apart.
type stream struct {
	motion
	insts   []int
	offsets []int64
	widths  []int64
}

// streams returns the accesses of a usual pass whose addresses move regularly.
func (r *region) streams() []stream {
	const maxStreams = 64
	var all []stream
	for _, i := range r.where(r.touchesData) {
		pointer, m := r.pointer(i)
		if m.pace != regular {
			continue
		}
		at := slices.IndexFunc(all, func(s stream) bool { return r.pass.values[s.insts[0]].pointer.parallels(pointer) })
		if at < 0 && len(all) == maxStreams {
			continue
		}
		if at < 0 {
			m.step = max(m.step, -m.step)
			at = len(all)
			all = append(all, stream{motion: m})
		}
		s := &all[at]
		s.insts = append(s.insts, i)
		s.offsets = append(s.offsets, pointer.constant)
		s.widths = append(s.widths, int64(r.effects[i].Width))
	}
	return all
}

// pointer returns the address of instruction i, and how that moves.
func (r *region) pointer(i int) (sum, motion) {
	v := r.pass.values[i]
	if v == nil || v.pointer == nil {
		return sum{}, still
	}
	return *v.pointer, r.pass.motionOfSum(*v.pointer)
}

// element returns the distance from one item to the next, which is less than the step in a loop that was unrolled,
// and how many bytes of each the loop uses. The step must be known.
func (s *stream) element() (size, used int64) {
	const maxUnrolling = 16
	bytes := map[int64]bool{}
	for n, offset := range s.offsets {
		for b := range s.widths[n] {
			bytes[((offset+b)%s.step+s.step)%s.step] = true
		}
	}
copies:
	for copies := int64(maxUnrolling); copies > 1; copies-- {
		if s.step%copies != 0 || int64(len(bytes)) == s.step {
			continue
		}
		for b := range bytes {
			if !bytes[(b+s.step/copies)%s.step] {
				continue copies
			}
		}
		return s.step / copies, int64(len(bytes)) / copies
	}
	return s.step, int64(len(bytes))
}
