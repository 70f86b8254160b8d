package bpf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/btf"
	"golang.org/x/sys/unix"
)

// Loaded asks the running kernel for a program.
func Loaded(id ID) (*Program, error) {
	d, err := describeLoaded(id)
	switch {
	case errors.Is(err, unix.ENOENT):
		return nil, fmt.Errorf("no BPF program has id %d; `bpftool prog` lists those that are loaded", id)
	case errors.Is(err, unix.EPERM):
		return nil, fmt.Errorf("BPF program %d: %w; run as root", id, err)
	case err != nil:
		return nil, fmt.Errorf("BPF program %d: %w", id, err)
	}
	// Fetched now, since it goes when the program does. If it cannot be had, the image's Spans says so.
	spec, btfErr := loadedBTF(btf.ID(d.order.Uint32(d.info[infoBTFID:])))
	if btfErr != nil {
		btfErr = fmt.Errorf("cannot be had: %w", btfErr)
	}
	p, err := d.parse(func(uint32) (types, error) { return types{Spec: spec}, btfErr })
	if err == nil && len(p.Functions) == 0 {
		return nil, fmt.Errorf("the kernel shows no machine code for BPF program %d; "+
			"load it with the sysctl net.core.bpf_jit_enable at 1, and have kernel.kptr_restrict below 2", id)
	}
	return p, err
}

// describeLoaded returns the running kernel's description of a program. The library's own lacks the tags of
// subprograms, which are part of their names.
func describeLoaded(id ID) (description, error) {
	program, err := ebpf.NewProgramFromID(ebpf.ProgramID(id))
	if err != nil {
		return description{}, err
	}
	defer program.Close()
	fd := program.FD()
	sizes := description{order: binary.NativeEndian, info: make([]byte, infoSize)}
	if err := getInfo(fd, sizes.info); err != nil {
		return description{}, err
	}

	// The second request has room for each array that is wanted, and a count of zero for the rest.
	order := binary.NativeEndian
	d := description{order: order, info: make([]byte, infoSize)}
	arrays := [...]array{jitedInsns, jitedAddrs, jitedLens, funcInfo, lineInfo, jitedLines, progTags}
	var offsets [len(arrays)]uint64
	var total uint64
	for i, a := range arrays {
		n, stride := sizes.shape(a)
		order.PutUint32(d.info[a.count:], uint32(n))
		if a.stride != 0 {
			order.PutUint32(d.info[a.stride:], uint32(stride))
		}
		offsets[i], total = total, total+(n*stride+7)&^7
	}
	d.data = make([]byte, total)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	base := pin(&pinner, d.data)
	for i, a := range arrays {
		order.PutUint64(d.info[a.pointer:], base+offsets[i])
	}
	if err := getInfo(fd, d.info); err != nil {
		return description{}, err
	}
	for i, a := range arrays {
		// The kernel clears the pointer to an array that it hides.
		if order.Uint64(d.info[a.pointer:]) != 0 {
			d.arrays |= 1 << a.bit
			order.PutUint64(d.info[a.pointer:], offsets[i])
		}
	}
	return d, nil
}

// loadedBTF returns BTF that the running kernel holds.
func loadedBTF(id btf.ID) (*btf.Spec, error) {
	handle, err := btf.NewHandleFromID(id)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	return handle.Spec(nil)
}

// pin returns the address of a buffer as the 64-bit number that bpf(2) takes.
func pin(pinner *runtime.Pinner, buffer []byte) uint64 {
	data := unsafe.SliceData(buffer)
	pinner.Pin(data)
	return uint64(uintptr(unsafe.Pointer(data)))
}

func getInfo(fd int, info []byte) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	attr := struct {
		fd, size uint32
		info     uint64
	}{uint32(fd), uint32(len(info)), pin(&pinner, info)}
	_, _, errno := unix.Syscall(unix.SYS_BPF, unix.BPF_OBJ_GET_INFO_BY_FD, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr))
	if errno != 0 {
		return errno
	}
	return nil
}
