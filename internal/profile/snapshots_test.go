package profile

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestSnapshotsKeptDoNotDependOnWorkers(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		var whole, merged snapshots
		workers := make([]snapshots, rapid.IntRange(1, 4).Draw(t, "workers"))
		interval := rapid.Uint64Range(0, 1e7).Draw(t, "interval")
		count := rapid.IntRange(0, 8*maxSnapshots).Draw(t, "count")
		for n := range count {
			s := findings.Snapshot{Time: uint64(count-n) * interval, Data: uint64(count - n)}
			whole.kept = append(whole.kept, s)
			if w := &workers[n*n%len(workers)]; w.wants(s.Time) {
				w.add(s)
			}
		}
		for _, w := range workers {
			merged.add(w.kept...)
		}
		whole.thin()
		merged.thin()
		if !reflect.DeepEqual(whole.kept, merged.kept) || len(merged.kept) != min(count, maxSnapshots) {
			t.Fatalf("kept %d of %d, or other ones", len(merged.kept), count)
		}
	})
}
