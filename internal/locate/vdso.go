package locate

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/hotasm/hotasm/internal/image/elf"
)

// VdsoName is what a process's mappings call the kernel's library.
const VdsoName = "[vdso]"

// OwnVdso returns the kernel's library as this process has it, which is the same in every process of its ABI.
func OwnVdso() (*elf.File, error) {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return nil, err
	}
	before, _, found := strings.Cut(string(maps), " "+VdsoName+"\n")
	var start, end int64
	if _, err := fmt.Sscanf(before[strings.LastIndexByte(before, '\n')+1:], "%x-%x", &start, &end); !found || err != nil {
		return nil, errors.New("this process has no vdso")
	}
	memory, err := os.Open("/proc/self/mem")
	if err != nil {
		return nil, err
	}
	defer memory.Close()
	data := make([]byte, end-start)
	if _, err := memory.ReadAt(data, start); err != nil {
		return nil, err
	}
	return elf.Parse(VdsoName, data)
}
