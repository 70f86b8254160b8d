package llvm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/disasm/internal/llvmtarget"
)

// newestFirst orders the names of the library by version, and drops those of other libraries and old versions.
func newestFirst(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool { return majorOf(name) < llvmtarget.Oldest })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(majorOf(b), majorOf(a)) })
	return names
}

// majorOf returns the version in a name such as libLLVM.so.19.1 or libLLVM-14.so.1, or 0.
func majorOf(name string) (major int) {
	for _, form := range []string{"libLLVM.so.%d.", "libLLVM-%d.so"} {
		if _, err := fmt.Sscanf(name, form, &major); err == nil {
			return major
		}
	}
	return 0
}
