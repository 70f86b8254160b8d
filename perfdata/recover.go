package perfdata

// plausible reports whether b starts with what could be the header of a record, of a known type or a future one.
func (h *Header) plausible(b []byte) bool {
	t, size := RecordType(h.order().u32(b)), h.order().u16(b[6:])
	return t != 0 && t < typeLimit && size >= recordHeaderSize && (t >= typeAttr || size%4 == 0)
}

// recover drops bytes from the start of buf until they look like records again, and returns the others.
func (s *Stream) recover(buf []byte) []byte {
	at := 0
	for ; at+recordHeaderSize <= len(buf); at++ {
		found, undecided := s.r.startsRun(buf[at:], s.atEnd)
		s.lost = !found
		if found || undecided {
			break
		}
	}
	s.skipped += int64(at)
	s.offset += int64(at)
	return buf[:copy(buf, buf[at:])]
}

// startsRun reports whether b starts with several records of common types in a row, or with fewer that end the
// input. One header alone turns up by chance in a sample's fields.
func (h *Header) startsRun(b []byte, atEnd bool) (found, undecided bool) {
	const run = 3 // these fit a block, whatever their size
	for range run {
		if len(b) < recordHeaderSize {
			return atEnd && len(b) == 0, !atEnd
		}
		t, size := RecordType(h.order().u32(b)), int(h.order().u16(b[6:]))
		if !h.plausible(b) || t > TypeCallchainDeferred && t != TypeFinishedRound && !isCompressed(t) {
			return false, false
		}
		if size > len(b) {
			return false, !atEnd
		}
		b = b[size:]
	}
	return true, false
}
