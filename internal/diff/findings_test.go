package diff

import (
	"testing"

	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/profile/profiletest"
)

func TestACauseDoesNotGoWithTheCode(t *testing.T) {
	p := profiletest.Read(profile.Request{}, profiletest.Of("schedule 40", "gone 30", "step 30")...)
	side := Side{Catalog: listing.New(p, nil, listing.Options{Names: profiletest.Names()})}
	for _, c := range []struct {
		binary, function string
		lacks            bool
	}{{"/opt/gone.so", "any", true}, {"/boot/vmlinux", "schedule.isra.0", true}, {"/boot/vmlinux", "read", false}, {"/bin/prog", "step", false}} {
		if side.lacksCode(&listing.Finding{Binary: c.binary, Line: findings.Line{Function: c.function}}) != c.lacks {
			t.Errorf("for %s in %s, want %t", c.function, c.binary, c.lacks)
		}
	}
}
