package perf

import (
	"fmt"
	"strings"

	"github.com/hotasm/hotasm/perfdata"
)

// vectorSize returns 32 for a processor that is known to have AVX2, and otherwise zero. A recording names the
// processor, but does not list its features.
func vectorSize(h *perfdata.Header) uint8 {
	const zen, haswell, ivyBridgeServer = 23, 60, 62
	var vendor string
	var family, model int
	if _, err := fmt.Sscan(strings.NewReplacer(",", " ", "-", " ").Replace(h.CPUID), &vendor, &family, &model); err != nil {
		return 0
	}
	// Atoms, Celerons and Pentiums of any age may lack it.
	large := strings.Contains(h.CPUDesc, "Xeon") || strings.Contains(h.CPUDesc, "Core")
	if vendor == "AuthenticAMD" && family >= zen || vendor == "GenuineIntel" && large && family == 6 && model >= haswell && model != ivyBridgeServer {
		return 32
	}
	return 0
}
