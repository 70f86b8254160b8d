package bpf

import (
	"bytes"
	"debug/elf"
	"errors"

	"github.com/cilium/ebpf/btf"
)

// The library follows references between types by recursion, and copies a name for each type that has it. These
// bound its stack and its heap. A large program has a few hundred KiB of BTF.
const (
	maxBTFFollowed = 1 << 20
	maxBTFText     = 256 << 20
	btfEntrySize   = 12 // the least that a type or a member takes
)

// types is a program's BTF.
type types struct {
	*btf.Spec
	stringsOnly bool // its types are too many to follow safely
}

// parseBTF reads the BTF that a recording saved.
func parseBTF(data []byte) (types, error) {
	if bytes.HasPrefix(data, []byte(elf.ELFMAG)) { // which the library would open
		return types{}, errors.New("it has no BTF header")
	}
	longest := 0
	for text := range bytes.SplitSeq(data, []byte{0}) {
		longest = max(longest, len(text))
	}
	if longest > maxBTFText/(1+len(data)/btfEntrySize) {
		return types{}, errors.New("it is larger than any program's")
	}
	spec, err := btf.LoadSpecFromReader(bytes.NewReader(data))
	return types{spec, len(data) > maxBTFFollowed}, err
}

// functionName returns the name of the function with a type id, or "".
func (t types) functionName(id uint32) string {
	if t.stringsOnly {
		return ""
	}
	typ, _ := t.TypeByID(btf.TypeID(id))
	if f, ok := typ.(*btf.Func); ok {
		return f.Name
	}
	return ""
}
