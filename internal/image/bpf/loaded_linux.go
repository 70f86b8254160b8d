package bpf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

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
	data, _ := loadedBTF(d.order.Uint32(d.info[infoBTFID:]))
	p, err := d.parse(func(uint32) []byte { return data })
	if err == nil && len(p.Functions) == 0 {
		return nil, fmt.Errorf("the kernel shows no machine code for BPF program %d; "+
			"load it with the sysctl net.core.bpf_jit_enable at 1, and have kernel.kptr_restrict below 2", id)
	}
	return p, err
}

// describeLoaded returns the running kernel's description of a program.
func describeLoaded(id ID) (description, error) {
	fd, err := openByID(unix.BPF_PROG_GET_FD_BY_ID, uint32(id))
	if err != nil {
		return description{}, err
	}
	defer unix.Close(fd)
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
func loadedBTF(id uint32) ([]byte, error) {
	fd, err := openByID(unix.BPF_BTF_GET_FD_BY_ID, id)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	info := make([]byte, 16) // struct bpf_btf_info: a pointer, a size and an id
	if err := getInfo(fd, info); err != nil {
		return nil, err
	}
	data := make([]byte, binary.NativeEndian.Uint32(info[8:]))
	var pinner runtime.Pinner
	defer pinner.Unpin()
	binary.NativeEndian.PutUint64(info, pin(&pinner, data))
	if err := getInfo(fd, info); err != nil {
		return nil, err
	}
	return data, nil
}

// pin returns the address of a buffer as the 64-bit number that bpf(2) takes.
func pin(pinner *runtime.Pinner, buffer []byte) uint64 {
	data := unsafe.SliceData(buffer)
	pinner.Pin(data)
	return uint64(uintptr(unsafe.Pointer(data)))
}

func openByID(command uintptr, id uint32) (fd int, err error) {
	return call(command, &id)
}

func getInfo(fd int, info []byte) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	_, err := call(unix.BPF_OBJ_GET_INFO_BY_FD, &struct {
		fd, size uint32
		info     uint64
	}{uint32(fd), uint32(len(info)), pin(&pinner, info)})
	return err
}

func call[Attr any](command uintptr, attr *Attr) (int, error) {
	result, _, errno := unix.Syscall(unix.SYS_BPF, command, uintptr(unsafe.Pointer(attr)), unsafe.Sizeof(*attr))
	if errno != 0 {
		return 0, errno
	}
	return int(result), nil
}
