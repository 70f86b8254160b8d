package kernel

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/disasm"
)

// parseModules reads /proc/modules, and returns where each module starts: zero if that is hidden. A line
// holds a name, a size, a count of users, their names, a state and an address, and may end with taints.
func parseModules(text string) (map[string]disasm.Addr, error) {
	const addressField = 5
	starts := map[string]disasm.Addr{}
	number := 0
	for line := range strings.Lines(text) {
		number++
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		if len(fields) <= addressField {
			return nil, fmt.Errorf("line %d is not as in /proc/modules", number)
		}
		start, err := strconv.ParseUint(fields[addressField], 0, 64)
		if err != nil {
			return nil, fmt.Errorf("line %d has no address", number)
		}
		starts[fields[0]] = disasm.Addr(start)
	}
	return starts, nil
}

// ModuleName returns what perf's reports call a module, such as [snd_hda].
func ModuleName(recorded string) string { return "[" + moduleName(recorded) + "]" }

// moduleName returns the kernel's name for a module that a recording calls by its file, such as
// /lib/modules/6.1.0/snd-hda.ko.xz, or by a name in brackets.
func moduleName(recorded string) string {
	name, _, _ := strings.Cut(path.Base(strings.Trim(recorded, "[]")), ".ko")
	return strings.ReplaceAll(name, "-", "_")
}
