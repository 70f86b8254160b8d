package disasm

// split appends the instructions of run, which is all in one mode and starts at addr.
func (l *Listing) split(run []byte, addr Addr, mode Mode) {
	if mode == Data {
		l.splitFixed(run, addr, Inst{Mode: Data, Flow: Stop})
		return
	}
	switch l.Arch.Machine {
	default:
		l.splitFixed(run, addr, Inst{Mode: mode})
	}
}

// splitFixed cuts run into words, each a copy of like.
func (l *Listing) splitFixed(run []byte, addr Addr, like Inst) {
	for at := 0; at < len(run); at += int(like.Len) {
		like.Addr, like.Len = addr+Addr(at), uint8(min(4, len(run)-at))
		l.Insts = append(l.Insts, like)
	}
}
