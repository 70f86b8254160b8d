package spell

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/short"
)

// FindingKind returns the kind of a finding, marked if it is an inference.
func FindingKind(f *listing.Finding) string {
	if f.Confidence == findings.Likely {
		return string(f.Cause) + " (likely)"
	}
	return string(f.Cause)
}

// FindingPlace returns the function and the line of a finding, or without a line its binary.
func FindingPlace(f *listing.Finding, fullPath bool) string {
	place := filepath.Base(f.Binary)
	if f.File != "" {
		place = fmt.Sprintf("%s:%d", Path(f.File, fullPath), f.Number)
	}
	return short.Alone(cmp.Or(f.Function, "no function")) + ", " + printable.String(place)
}

// appendFinding words a finding beside its instruction. What comes before the colon can stand alone.
func appendFinding(dst []byte, f *listing.Finding) []byte {
	return fmt.Appendf(dst, "◆ %s: %s", FindingKind(f), printable.String(f.Text))
}
