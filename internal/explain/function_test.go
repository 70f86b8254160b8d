package explain

import (
	"testing"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
)

func TestMissesOf(t *testing.T) {
	for name, want := range map[string]missed{
		"branch-misses:pp": branches, "BR_MISP_RETIRED.ALL_BRANCHES": branches, "mem_load_retired.l3_miss:ppp": data,
		"cache-misses": data, "frontend_retired.l2_miss": nothing, "L1-icache-load-misses": nothing, "cycles": nothing,
	} {
		var e profile.EventSum
		e.Name, e.Trigger = name, input.Hardware
		if got := missesOf(&e); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}
