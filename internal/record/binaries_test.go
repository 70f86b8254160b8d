package record

import (
	"syscall"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestFileWithNoBuildIDIsKnownByItsInode(t *testing.T) {
	file, err := elf.Open(testenv.Recording("x86_64", "symfs", "opt", "demo", "workload"))
	if err != nil {
		t.Fatal(err)
	}
	const overlayLayer = 1 << 63
	own := file.Info.Sys().(*syscall.Stat_t).Ino
	for inode, want := range map[uint64]bool{own: true, own ^ overlayLayer: true, own + 1: false, 0: false} {
		mapped := fileKey{inode: inode, size: file.Info.Size(), modified: file.Info.ModTime().UnixNano()}
		if got := mapped.is(file); got != want {
			t.Errorf("a mapping of inode %#x is of file %#x: got %v", inode, own, got)
		}
	}
}
