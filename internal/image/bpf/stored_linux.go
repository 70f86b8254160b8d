package bpf

import (
	"encoding/binary"
	"errors"
	"runtime"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/btf"
)

// Stored is a loaded program, with no names or lines, and the form of it that a recording holds.
type Stored struct {
	*Program
	Entry, BTF []byte
}

// StoreLoaded returns the running kernel's programs whose ids are above one, as far as it shows them.
func StoreLoaded(after ID) (all []Stored) {
	for {
		next, err := ebpf.ProgramGetNextID(ebpf.ProgramID(after))
		if err != nil {
			return all
		}
		after = ID(next)
		d, err := describeLoaded(after)
		if err != nil {
			continue // it has just been unloaded
		}
		p, err := d.parse(func(uint32) (types, error) { return types{}, errors.ErrUnsupported })
		if err == nil {
			all = append(all, Stored{p, d.entry(), rawBTF(btf.ID(p.BTFID))})
		}
	}
}

func (d description) entry() []byte {
	entry := binary.NativeEndian.AppendUint32(nil, uint32(len(d.info)))
	entry = binary.NativeEndian.AppendUint32(entry, uint32(len(d.data)))
	entry = binary.NativeEndian.AppendUint64(entry, d.arrays)
	return append(append(entry, d.info...), d.data...)
}

// rawBTF returns BTF as the kernel holds it, or nil. The library gives it only parsed, and would move its strings.
func rawBTF(id btf.ID) []byte {
	handle, err := btf.NewHandleFromID(id)
	if err != nil {
		return nil
	}
	defer handle.Close()
	info := make([]byte, 16) // struct bpf_btf_info: a pointer, a size and an id
	if getInfo(handle.FD(), info) != nil {
		return nil
	}
	data := make([]byte, binary.NativeEndian.Uint32(info[8:]))
	var pinner runtime.Pinner
	defer pinner.Unpin()
	binary.NativeEndian.PutUint64(info, pin(&pinner, data))
	if getInfo(handle.FD(), info) != nil {
		return nil
	}
	return data
}
